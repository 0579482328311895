package io.tideline.client.internal.network;

import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import io.tideline.client.Diagnosis.Step;
import io.tideline.client.Mechanism;
import io.tideline.client.internal.ClientCounters;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.ApiVersionsRequest;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.MetadataResponse;
import io.tideline.protocol.message.SaslHandshakeRequest;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * Opens a connection: DNS, TCP, TLS, ApiVersions, SASL and a first Metadata request. It knows which step has failed,
 * and finds out why. Owned by the loop.
 */
final class ConnectionSetup {
    private static final ApiVersionsRequest API_VERSIONS_REQUEST = ApiVersionsRequest.builder()
            .clientSoftwareName("tideline")
            .clientSoftwareVersion(softwareVersion())
            .build();

    private final NodeConnection connection;
    private final ClientLoop loop;
    private final ClientSettings settings;
    private final NodeDialer dialer;
    private Step step = Step.NAME;
    private @Nullable SSLEngine engine;

    ConnectionSetup(NodeConnection connection, ClientLoop loop, ClientSettings settings) {
        this.connection = connection;
        this.loop = loop;
        this.settings = settings;
        this.dialer = new NodeDialer(loop, settings);
    }

    /** The one that is under way, or that failed. */
    Step step() {
        return step == Step.NAME && !dialer.hosts().isEmpty() ? Step.CONNECTION : step;
    }

    NodeDialer dialer() {
        return dialer;
    }

    Optional<SSLEngine> engine() {
        return Optional.ofNullable(engine);
    }

    /** Completes with what the node says of its cluster. */
    CompletableFuture<MetadataResponse> run() {
        return untilVersions()
                .thenCompose(known -> connection.logIn())
                .thenCompose(accepted -> {
                    // With no login, only an answer shows that none is needed.
                    step = settings.credentials() == null ? Step.LOGIN : Step.IDENTITY;
                    return connection.callDuringSetup(Apis.METADATA, NodeConnection.NODES_ONLY);
                })
                .thenApply(cluster -> {
                    step = Step.IDENTITY;
                    return cluster;
                });
    }

    /** The rejection that a failure stands for, if it is one of TLS or of the login. */
    Optional<RejectedConnectionException> explain(Throwable failure) {
        if (ClientErrors.causeOf(failure) instanceof RejectedConnectionException refusal) {
            return Optional.of(refusal);
        }
        ClientTls tls = settings.tls();
        return tls != null && engine != null && isBeforeFirstAnswer()
                ? tls.explain(connection.address(), engine, failure)
                : Optional.empty();
    }

    boolean isBeforeFirstAnswer() {
        return step == Step.TLS || step == Step.PROTOCOL;
    }

    /**
     * For when the node has closed the connection with no response, as it does when it stops, but also when it expects
     * TLS, or none, or a login. A second connection, which carries no secret, tells these apart. Never fails.
     */
    CompletableFuture<Optional<RejectedConnectionException>> explainHangUp() {
        ClientTls tls = settings.tls();
        if (tls != null && engine != null && isBeforeFirstAnswer()) {
            Optional<RejectedConnectionException> rejection = tls.rejection(connection.address(), engine);
            if (rejection.isPresent()) {
                return CompletableFuture.completedFuture(rejection);
            }
        }
        if (step == Step.TLS) {
            NodeConnection probe = probe(null);
            return settle(
                    probe,
                    probe.setup()
                            .untilVersions()
                            .thenApply(known -> Optional.of(ClientTls.notOffered(probe.address()))));
        }
        if (step == Step.PROTOCOL && tls == null) {
            NodeConnection probe = probe(new ClientTls(null, ClientKeyManager.none()));
            return settle(
                    probe,
                    probe.setup()
                            .untilEncrypted()
                            .handle((done, failure) ->
                                    failure == null || probe.setup().showsTls(failure)
                                            ? Optional.of(ClientTls.required(probe.address()))
                                            : Optional.empty()));
        }
        if (step == Step.LOGIN && settings.credentials() == null) {
            NodeConnection probe = probe(tls);
            return settle(probe, probe.setup().untilVersions().thenCompose(known -> askForMechanisms(probe)));
        }
        return CompletableFuture.completedFuture(Optional.empty());
    }

    private CompletableFuture<Void> untilEncrypted() {
        return dialer.dial(connection.address(), connection).thenCompose(channel -> {
            connection.attach(channel);
            return encrypt(channel);
        });
    }

    private CompletableFuture<Void> untilVersions() {
        return untilEncrypted()
                .thenCompose(ready -> {
                    step = Step.PROTOCOL;
                    return connection.callDuringSetup(Apis.API_VERSIONS, API_VERSIONS_REQUEST);
                })
                .thenAccept(served -> {
                    connection.setVersions(new NodeApiVersions(served));
                    // Throws for a node that is too old.
                    connection.versions().of(Apis.METADATA);
                    step = Step.LOGIN;
                });
    }

    private CompletableFuture<Void> encrypt(Channel channel) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        ClientTls tls = settings.tls();
        if (tls == null) {
            done.complete(null);
            return done;
        }
        step = Step.TLS;
        SslHandler handler = tls.newHandler(connection.address());
        engine = handler.engine();
        handler.handshakeFuture().addListener(handshake -> {
            if (handshake.isSuccess()) {
                done.complete(null);
            } else {
                done.completeExceptionally(handshake.cause());
            }
        });
        channel.pipeline().addFirst(handler);
        return done;
    }

    private boolean showsTls(Throwable failure) {
        String otherwise = ClientTls.notOffered(connection.address()).reason();
        return explain(failure)
                .filter(refusal -> !refusal.reason().equals(otherwise))
                .isPresent();
    }

    private NodeConnection probe(@Nullable ClientTls tls) {
        NodeConnection probe =
                new NodeConnection(connection.address(), loop, settings.anonymousOver(tls), new ClientCounters());
        probe.startTimer();
        return probe;
    }

    private static CompletableFuture<Optional<RejectedConnectionException>> settle(
            NodeConnection probe, CompletableFuture<Optional<RejectedConnectionException>> verdict) {
        // A probe that is given up while it dials is never heard of again.
        probe.failed().thenRunAsync(() -> verdict.complete(Optional.empty()), probe.setup().loop);
        return verdict.handle((found, failure) -> {
            probe.abandon();
            return Objects.requireNonNullElse(found, Optional.empty());
        });
    }

    private static CompletableFuture<Optional<RejectedConnectionException>> askForMechanisms(NodeConnection probe) {
        return probe.callDuringSetup(Apis.SASL_HANDSHAKE, new SaslHandshakeRequest(Mechanism.SCRAM_SHA_512.toString()))
                .thenApply(answer -> {
                    List<String> mechanisms = answer.mechanisms();
                    return answer.errorCode() == ErrorCode.ILLEGAL_SASL_STATE.code() || mechanisms.isEmpty()
                            ? Optional.empty()
                            : Optional.of(new RejectedConnectionException(
                                    probe.address(),
                                    "it requires a login with %s, and this client has none"
                                            .formatted(String.join(" or ", mechanisms)),
                                    "Give it one (security.protocol=%s, sasl.username and sasl.password)."
                                            .formatted(probe.setup().engine == null ? "SASL_PLAINTEXT" : "SASL_SSL")));
                });
    }

    /**
     * In a repackaged jar this is the program's version, and Kafka refuses an ApiVersions request with other
     * characters.
     */
    private static String softwareVersion() {
        String version = ConnectionSetup.class.getPackage().getImplementationVersion();
        return version != null && version.matches("[a-zA-Z0-9]+([.-]+[a-zA-Z0-9]+)*") ? version : "unknown";
    }
}
