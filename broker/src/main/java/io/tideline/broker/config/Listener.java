package io.tideline.broker.config;

import io.netty.handler.ssl.ClientAuth;
import io.tideline.certificates.TlsFiles;
import io.tideline.protocol.Endpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One port for clients.
 *
 * @param tls null without TLS
 * @param mechanisms the SASL mechanisms that a client must choose from; empty without SASL
 */
public record Listener(
        String name,
        Endpoint bound,
        Endpoint advertised,
        @Nullable TlsFiles tls,
        ClientAuth clientAuth,
        List<String> mechanisms) {
    public static final String PLAIN = "PLAIN";

    /** Whether every client must authenticate. */
    public boolean authenticates() {
        return !mechanisms.isEmpty() || clientAuth == ClientAuth.REQUIRE;
    }

    boolean tellsClientsApart() {
        return authenticates() || clientAuth == ClientAuth.OPTIONAL;
    }
}
