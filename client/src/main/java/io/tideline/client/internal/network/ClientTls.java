package io.tideline.client.internal.network;

import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.connection.UnderscoredHost;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** How the connections of one {@code Tideline} are encrypted, and what their failures mean. Safe for any thread. */
public final class ClientTls {
    private final SSLContext context;
    private final ClientKeyManager identity;

    /** Null stands for the JVM's authorities. */
    public ClientTls(@Nullable List<X509Certificate> authorities, ClientKeyManager identity) {
        this.identity = identity;
        try {
            context = SSLContext.getInstance("TLS");
            context.init(new KeyManager[] {identity}, new TrustManager[] {new ClientTrustManager(authorities)}, null);
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalArgumentException("This JVM cannot set TLS up: " + e.getMessage() + ".", e);
        }
    }

    static RejectedConnectionException notOffered(Endpoint address) {
        return new RejectedConnectionException(
                address,
                "it does not speak TLS on this port",
                "Use the port of a TLS listener, or turn TLS off (security.protocol).");
    }

    static RejectedConnectionException required(Endpoint address) {
        return new RejectedConnectionException(
                address,
                "it speaks TLS on this port, and this client does not",
                "Turn TLS on (security.protocol=SSL or SASL_SSL).");
    }

    SslHandler newHandler(Endpoint address) {
        SSLEngine engine = context.createSSLEngine(address.host(), address.port());
        engine.setUseClientMode(true);
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        parameters.setProtocols(new String[] {"TLSv1.3", "TLSv1.2"});
        engine.setSSLParameters(parameters);
        UnderscoredHost.turnOffJdksCheck(engine);
        SslHandler handler = new SslHandler(engine);
        // The connection has its own timeout, and closing it must not wait for a silent node to take close_notify.
        handler.setHandshakeTimeoutMillis(0);
        handler.setCloseNotifyFlushTimeoutMillis(1);
        return handler;
    }

    /** What a failure before the node's first answer means, unless it may pass by itself. */
    Optional<RejectedConnectionException> explain(Endpoint address, SSLEngine engine, Throwable failure) {
        List<Throwable> causes =
                Stream.iterate(failure, Objects::nonNull, Throwable::getCause).toList();
        for (Throwable cause : causes) {
            if (cause instanceof RejectedConnectionException explained) {
                return Optional.of(explained);
            } else if (cause instanceof NotSslRecordException) {
                return Optional.of(notOffered(address));
            }
        }
        return causes.stream()
                .filter(SSLHandshakeException.class::isInstance)
                .findFirst()
                .map(cause -> rejection(address, engine)
                        .orElseGet(() -> new RejectedConnectionException(
                                address,
                                "the TLS handshake failed (%s)".formatted(cause.getMessage()),
                                "Check that the node has a certificate and allows TLS 1.2 or 1.3, and see its log.")));
    }

    /** Why a node has ended a handshake, if it had asked for the client's certificate. */
    Optional<RejectedConnectionException> rejection(Endpoint address, SSLEngine engine) {
        if (!identity.wasAskedForBy(engine)) {
            return Optional.empty();
        }
        return Optional.of(identity.certificate()
                .map(own -> new RejectedConnectionException(
                        address,
                        "it rejects this client's certificate, which is for %s, comes from %s and lasts until %s"
                                .formatted(
                                        ClientTrustManager.subjectOf(own),
                                        ClientTrustManager.issuerOf(own),
                                        ClientTrustManager.expiryOf(own)),
                        "Use a valid one from an authority that the node trusts."))
                .orElseGet(() -> new RejectedConnectionException(
                        address,
                        "it requires a certificate, and this client has none",
                        "Give it one (ssl.certificate.location and ssl.key.location).")));
    }
}
