package io.tideline.broker.config;

import io.netty.handler.ssl.ClientAuth;
import io.tideline.certificates.TlsFiles;
import io.tideline.protocol.Endpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One port for clients.
 *
 * @param tls null if it has none
 * @param mechanisms those of SASL, one of which a client has to log in with; empty if it need not
 */
public record Listener(
        String name,
        Endpoint bound,
        Endpoint advertised,
        @Nullable TlsFiles tls,
        ClientAuth clientAuth,
        List<String> mechanisms) {
    public static final String PLAIN = "PLAIN";

    /** Whether no client gets in without saying who it is. */
    public boolean authenticates() {
        return !mechanisms.isEmpty() || clientAuth == ClientAuth.REQUIRE;
    }

    boolean tellsClientsApart() {
        return authenticates() || clientAuth == ClientAuth.OPTIONAL;
    }
}
