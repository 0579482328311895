package io.tideline.broker.config;

import io.tideline.certificates.TlsFiles;
import io.tideline.protocol.Endpoint;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The port of the console, the metrics and the probes.
 *
 * @param tls null for plain HTTP
 * @param hosts the allowed values of the Host header, in lower case and without brackets
 */
public record HttpConfig(Endpoint bound, @Nullable TlsFiles tls, boolean needsLogin, Set<String> hosts) {
    public boolean isOnLoopback() {
        return AddressSyntax.isLoopback(bound);
    }

    /** For a browser on the node's own machine. */
    public String url() {
        Endpoint shown = AddressSyntax.isWildcard(bound) ? new Endpoint(AddressSyntax.LOOPBACK, bound.port()) : bound;
        return (tls == null ? "http://" : "https://") + shown;
    }
}
