package io.tideline.client.internal.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.client.TidelineException;
import io.tideline.client.internal.ClientLoop;
import io.tideline.client.internal.WireTypes;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.SaslAuthenticateRequest;
import io.tideline.protocol.message.SaslAuthenticateResponse;
import io.tideline.protocol.message.SaslHandshakeRequest;
import io.tideline.protocol.message.SaslHandshakeResponse;
import io.tideline.protocol.scram.Scram;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** One SASL login on one connection. Owned by the loop. */
final class SaslClientLogin {
    private final NodeConnection connection;
    private final ClientLoop loop;
    private final LoginCredentials credentials;

    SaslClientLogin(NodeConnection connection, ClientLoop loop, LoginCredentials credentials) {
        this.connection = connection;
        this.loop = loop;
        this.credentials = credentials;
    }

    /** Completes with how long the session lasts, which is zero if it has no end. */
    CompletableFuture<Duration> run() {
        if (!connection.serves(Apis.SASL_HANDSHAKE)) {
            return CompletableFuture.failedFuture(notAskedFor());
        }
        return connection
                .callDuringSetup(
                        Apis.SASL_HANDSHAKE,
                        new SaslHandshakeRequest(credentials.mechanism().toString()))
                .thenAccept(this::checkMechanism)
                .thenCompose(agreed -> WireTypes.scramOf(credentials.mechanism())
                        .map(this::prove)
                        .orElseGet(() -> authenticate(credentials.plainMessage())))
                .thenApply(last -> Duration.ofMillis(last.sessionLifetimeMs()));
    }

    private void checkMechanism(SaslHandshakeResponse answer) {
        if (answer.errorCode() == ErrorCode.UNSUPPORTED_SASL_MECHANISM.code()
                && !answer.mechanisms().isEmpty()) {
            throw new RejectedConnectionException(
                    connection.address(),
                    "it takes no login with " + credentials.mechanism(),
                    "Use %s (sasl.mechanism).".formatted(String.join(" or ", answer.mechanisms())));
        }
        if (answer.errorCode() != ErrorCode.NONE.code()) {
            // A failed re-authentication is retriable, on a new connection.
            throw connection.isOpen() ? new TidelineException("it did not renew the login") : notAskedFor();
        }
    }

    private CompletableFuture<SaslAuthenticateResponse> prove(Scram scram) {
        ScramClientExchange exchange = new ScramClientExchange(
                scram, credentials.user(), ScramClientExchange.newNonce(), connection.address());
        return authenticate(exchange.first())
                .thenApply(answer -> exchange.read(textOf(answer)))
                .thenCompose(challenge -> credentials
                        .salted(scram, challenge.salt, challenge.iterations)
                        .handleAsync(
                                (salted, failure) -> {
                                    if (failure != null) {
                                        throw new TidelineException("this JVM cannot compute SCRAM", failure);
                                    }
                                    return exchange.proof(challenge, salted);
                                },
                                loop))
                .thenCompose(this::authenticate)
                .thenApply(answer -> {
                    exchange.verify(textOf(answer));
                    return answer;
                });
    }

    /** The node's error message is left out of a failure, since it may quote what was sent. */
    private CompletableFuture<SaslAuthenticateResponse> authenticate(String message) {
        return connection
                .callDuringSetup(Apis.SASL_AUTHENTICATE, new SaslAuthenticateRequest(UTF_8.encode(message)))
                .thenApply(answer -> {
                    if (answer.errorCode() == ErrorCode.SASL_AUTHENTICATION_FAILED.code()
                            || textOf(answer).startsWith("e=")) {
                        throw new RejectedConnectionException(
                                connection.address(),
                                "it refuses the login of " + credentials,
                                "Check the name and the password (sasl.username and sasl.password).");
                    }
                    if (answer.errorCode() != ErrorCode.NONE.code()) {
                        throw new TidelineException("it broke the login off with error " + answer.errorCode());
                    }
                    return answer;
                });
    }

    private RejectedConnectionException notAskedFor() {
        return new RejectedConnectionException(
                connection.address(),
                "it takes no login on this port",
                "Use the port of a SASL listener, or leave the login out (security.protocol).");
    }

    private static String textOf(SaslAuthenticateResponse answer) {
        return UTF_8.decode(answer.authBytes().duplicate()).toString();
    }
}
