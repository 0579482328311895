package io.tideline.client.internal.network;

import io.tideline.client.Mechanism;
import io.tideline.protocol.Endpoint;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The connection settings that the producers, consumers and admin of one {@code Tideline} share. */
public record ClientSettings(
        List<Endpoint> bootstrap,
        String clientId,
        Duration connectTimeout,
        Duration requestTimeout,
        Duration metadataMaxAge,
        Duration idleTimeout,
        @Nullable ClientTls tls,
        @Nullable LoginCredentials credentials,
        boolean trustsNetwork) {
    /** The key of a client file that sets {@link #trustsNetwork}. */
    public static final String TRUSTED_NETWORK_KEY = "allow.unauthenticated.network.access";

    /** A copy with no credentials, the default client id, and this TLS or none. */
    ClientSettings anonymousOver(@Nullable ClientTls other) {
        return new ClientSettings(
                bootstrap,
                "tideline",
                connectTimeout,
                requestTimeout,
                metadataMaxAge,
                idleTimeout,
                other,
                null,
                trustsNetwork);
    }

    /** Whether a connection to another host would show the password to a network that is not trusted. */
    boolean keepsToLoopback() {
        return tls == null && credentials != null && credentials.mechanism() == Mechanism.PLAIN && !trustsNetwork;
    }

    /** The timeout to put in a request: a little less than the client's, so that the node's error arrives first. */
    public int nodesTimeoutMillis() {
        return (int) (requestTimeout.toMillis() * 9 / 10);
    }
}
