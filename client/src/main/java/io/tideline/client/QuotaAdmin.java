package io.tideline.client;

import io.tideline.protocol.message.AlterClientQuotasRequest;
import io.tideline.protocol.message.AlterClientQuotasRequest.EntityData;
import io.tideline.protocol.message.AlterClientQuotasRequest.EntryData;
import io.tideline.protocol.message.AlterClientQuotasRequest.OpData;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeClientQuotasRequest;
import io.tideline.protocol.message.DescribeClientQuotasResponse;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Limits on bytes a second. Each node applies them on its own, and slows a client down by its throttle times. */
public final class QuotaAdmin {
    /**
     * Whom a quota is for: a user, a client id, or one user's client id.
     *
     * @param user a name or {@link #DEFAULT}
     * @param clientId a name or {@link #DEFAULT}
     */
    public record Subject(Optional<String> user, Optional<String> clientId) {
        /** In place of a name: each one that has no quota of its own. */
        public static final String DEFAULT = "<default>";

        /** Throws {@link IllegalArgumentException} if it names nobody. */
        public Subject {
            Options.require(user.isPresent() || clientId.isPresent(), "A quota needs a user, a client id, or both.");
        }

        /** All the clients of one user together. */
        public static Subject ofUser(String name) {
            return new Subject(Optional.of(name), Optional.empty());
        }

        /** All the clients with one id together. */
        public static Subject ofClientId(String id) {
            return new Subject(Optional.empty(), Optional.of(id));
        }
    }

    /** What is limited. */
    public enum Rate {
        /** Kafka's {@code producer_byte_rate}. */
        PRODUCE("producer_byte_rate"),
        /** Kafka's {@code consumer_byte_rate}. */
        CONSUME("consumer_byte_rate");

        private final String key;

        Rate(String key) {
            this.key = key;
        }
    }

    /**
     * One subject's limits.
     *
     * @param subject whom they are for
     * @param bytesPerSecond those that are set
     */
    public record Quota(Subject subject, Map<Rate, Long> bytesPerSecond) {}

    private static final String USER = "user";
    private static final String CLIENT_ID = "client-id";

    private final AdminCalls calls;

    QuotaAdmin(AdminCalls calls) {
        this.calls = calls;
    }

    /** By user and then by client id. Kafka's other kinds of quota are left out. */
    public CompletableFuture<List<Quota>> list() {
        String task = "list the quotas";
        return calls.run(
                task,
                () -> calls.ask(Apis.DESCRIBE_CLIENT_QUOTAS, new DescribeClientQuotasRequest(List.of(), false))
                        .thenApply(response -> {
                            RefusedException.check(response.errorCode(), response.errorMessage(), task);
                            return Stream.ofNullable(response.entries())
                                    .flatMap(List::stream)
                                    .flatMap(entry -> quotaIn(entry).stream())
                                    .sorted(Comparator.comparing((Quota quota) ->
                                                    quota.subject().user().orElse(""))
                                            .thenComparing(quota ->
                                                    quota.subject().clientId().orElse("")))
                                    .toList();
                        }));
    }

    /** Leaves a rate that is not given as it is. */
    public CompletableFuture<Void> set(Subject subject, Map<Rate, Long> bytesPerSecond) {
        Options.require(
                bytesPerSecond.values().stream().allMatch(rate -> rate > 0), "A quota is at least 1 byte a second.");
        return alter(
                subject,
                bytesPerSecond.entrySet().stream()
                        .map(rate ->
                                new OpData(rate.getKey().key, rate.getValue().doubleValue(), false)),
                "set a quota");
    }

    /** One that is not set is no error. */
    public CompletableFuture<Void> remove(Subject subject, Collection<Rate> rates) {
        return alter(subject, rates.stream().distinct().map(rate -> new OpData(rate.key, 0, true)), "remove a quota");
    }

    private CompletableFuture<Void> alter(Subject subject, Stream<OpData> changes, String task) {
        List<EntityData> entity = Stream.concat(
                        subject.user().stream().map(name -> part(USER, name)),
                        subject.clientId().stream().map(name -> part(CLIENT_ID, name)))
                .toList();
        AlterClientQuotasRequest request =
                new AlterClientQuotasRequest(List.of(new EntryData(entity, changes.toList())), false);
        return calls.run(
                task,
                () -> calls.change(Apis.ALTER_CLIENT_QUOTAS, request)
                        .thenAccept(response -> response.entries()
                                .forEach(result ->
                                        AdminCalls.checkChange(result.errorCode(), result.errorMessage(), task))));
    }

    private static EntityData part(String type, String name) {
        return new EntityData(type, name.equals(Subject.DEFAULT) ? null : Options.name("A quota's " + type, name));
    }

    private static Optional<Quota> quotaIn(DescribeClientQuotasResponse.EntryData entry) {
        Map<Rate, Long> rates = new EnumMap<>(Rate.class);
        for (Rate rate : Rate.values()) {
            entry.values().stream()
                    .filter(value -> value.key().equals(rate.key))
                    .forEach(value -> rates.put(rate, Math.round(value.value())));
        }
        return rates.isEmpty()
                ? Optional.empty()
                : Optional.of(new Quota(
                        new Subject(nameIn(entry, USER), nameIn(entry, CLIENT_ID)),
                        Collections.unmodifiableMap(rates)));
    }

    private static Optional<String> nameIn(DescribeClientQuotasResponse.EntryData entry, String type) {
        return entry.entity().stream()
                .filter(part -> part.entityType().equals(type))
                .map(part -> Objects.requireNonNullElse(part.entityName(), Subject.DEFAULT))
                .findAny();
    }
}
