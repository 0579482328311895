package io.tideline.client;

import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.WireTypes;
import io.tideline.client.internal.admin.AdminCalls;
import io.tideline.protocol.ArgumentChecks;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.AlterUserScramCredentialsRequest;
import io.tideline.protocol.message.AlterUserScramCredentialsRequest.ScramCredentialDeletion;
import io.tideline.protocol.message.AlterUserScramCredentialsRequest.ScramCredentialUpsertion;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeUserScramCredentialsRequest;
import io.tideline.protocol.message.DescribeUserScramCredentialsResponse.DescribeUserScramCredentialsResult;
import io.tideline.protocol.scram.Scram;
import io.tideline.protocol.scram.ScramCredential;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** The users that log in with a password. The cluster is sent a salted form of it, which should travel over TLS. */
public final class UserAdmin {
    /**
     * One user.
     *
     * @param name without the {@code User:} that ACLs put before it
     * @param mechanisms the kinds of SCRAM for which it has a password
     */
    public record User(String name, List<Mechanism> mechanisms) {}

    private final AdminCalls calls;

    UserAdmin(AdminCalls calls) {
        this.calls = calls;
    }

    /** The name with which this client logs in, if it does. */
    public Optional<String> self() {
        return calls.user();
    }

    /** In order of name, without those that are only in a node's {@code sasl.bootstrap.credentials}. */
    public CompletableFuture<List<User>> list() {
        String task = "list the users";
        return calls.run(task, () -> describe(task));
    }

    /**
     * Creates the user or replaces its password, for both kinds of SCRAM. Tideline then closes the user's connections,
     * and Kafka lets them go on. The salting takes some milliseconds of the caller's thread.
     */
    public CompletableFuture<Void> setPassword(String user, String password) {
        ArgumentChecks.name("A user's name", user);
        ArgumentChecks.name("A password", password);
        List<ScramCredentialUpsertion> salted = Stream.of(Scram.values())
                .map(scram -> salted(user, password, scram))
                .toList();
        String task = "set the password of user '" + user + "'";
        return calls.run(
                task, () -> alter(salted, some -> new AlterUserScramCredentialsRequest(List.of(), some), task));
    }

    /** Removes its passwords, and leaves its ACLs and quotas. With no such user, the error is {@code RESOURCE_NOT_FOUND}. */
    public CompletableFuture<Void> remove(String user) {
        String task = "remove user '" + user + "'";
        return calls.run(
                task,
                () -> describe(task)
                        .thenCompose(users -> alter(
                                deletions(user, users),
                                some -> new AlterUserScramCredentialsRequest(some, List.of()),
                                task)));
    }

    private CompletableFuture<List<User>> describe(String task) {
        // Null also means all, but Kafka then never answers a user who may not ask.
        return calls.ask(Apis.DESCRIBE_USER_SCRAM_CREDENTIALS, new DescribeUserScramCredentialsRequest(List.of()))
                .thenApply(response -> {
                    ClientErrors.check(response.errorCode(), response.errorMessage(), task);
                    return response.results().stream()
                            .map(result -> userIn(result, task))
                            .sorted(Comparator.comparing(User::name))
                            .toList();
                });
    }

    /**
     * Kafka lets a request name a user only once. Tideline takes all at once, and would not take the rest from that
     * user.
     */
    private <T> CompletableFuture<Void> alter(
            List<T> edits, Function<List<T>, AlterUserScramCredentialsRequest> request, String task) {
        return calls.connectionForChanges().thenCompose(connection -> {
            CompletableFuture<Void> done = CompletableFuture.completedFuture(null);
            for (List<T> some : connection.isTideline()
                    ? List.of(edits)
                    : edits.stream().map(List::of).toList()) {
                done = done.thenCompose(last -> AdminCalls.neverRepeated(connection.call(
                                Apis.ALTER_USER_SCRAM_CREDENTIALS, request.apply(some), calls.timeouts())))
                        .thenAccept(response -> response.results()
                                .forEach(result ->
                                        AdminCalls.checkChange(result.errorCode(), result.errorMessage(), task)));
            }
            return done;
        });
    }

    private static ScramCredentialUpsertion salted(String user, String password, Scram scram) {
        byte[] salt = ScramCredential.newSalt();
        return new ScramCredentialUpsertion(
                user,
                scram.code(),
                Scram.MIN_ITERATIONS,
                ByteBuffer.wrap(salt),
                ByteBuffer.wrap(scram.saltedPassword(password, salt, Scram.MIN_ITERATIONS)));
    }

    private static List<ScramCredentialDeletion> deletions(String name, List<User> users) {
        User user = users.stream()
                .filter(candidate -> candidate.name().equals(name))
                .findAny()
                .orElseThrow(() -> ClientErrors.refusal(
                        ErrorCode.RESOURCE_NOT_FOUND,
                        ClientErrors.noSuch(
                                "user", name, users.stream().map(User::name).toList())));
        return user.mechanisms().stream()
                .flatMap(mechanism -> WireTypes.scramOf(mechanism).stream())
                .map(scram -> new ScramCredentialDeletion(name, scram.code()))
                .toList();
    }

    private static User userIn(DescribeUserScramCredentialsResult result, String task) {
        ClientErrors.check(result.errorCode(), result.errorMessage(), task);
        return new User(
                result.user(),
                Stream.of(Mechanism.SCRAM_SHA_256, Mechanism.SCRAM_SHA_512)
                        .filter(mechanism -> result.credentialInfos().stream()
                                .anyMatch(held -> Scram.ofCode(held.mechanism()).equals(WireTypes.scramOf(mechanism))))
                        .toList());
    }
}
