package io.tideline.client.internal.network;

import io.tideline.protocol.Endpoint;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The nodes at which TLS or the login has failed, each with an exponential backoff before the next attempt. Owned by
 * the loop.
 */
final class AuthenticationBackoff {
    private record Backoff(NodeConnection refused, Duration pause, long sinceNanos) {}

    private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(8);

    private final Map<Endpoint, Backoff> byAddress = new HashMap<>();

    /** The connection that was refused, while it is too soon for another. Its calls fail at once. */
    @Nullable
    NodeConnection rejectedConnection(Endpoint address) {
        Backoff backoff = byAddress.get(address);
        return backoff != null
                        && System.nanoTime() - backoff.sinceNanos()
                                < backoff.pause().toNanos()
                ? backoff.refused()
                : null;
    }

    /** Does nothing for a connection that has ended in another way. */
    void onEnded(NodeConnection ended) {
        if (ended.refusal().isEmpty() || rejectedConnection(ended.address()) != null) {
            return;
        }
        Backoff last = byAddress.get(ended.address());
        Duration pause = last == null ? FIRST_PAUSE : last.pause().multipliedBy(2);
        byAddress.put(
                ended.address(),
                new Backoff(ended, pause.compareTo(LONGEST_PAUSE) < 0 ? pause : LONGEST_PAUSE, System.nanoTime()));
    }

    void reset(Endpoint address) {
        byAddress.remove(address);
    }
}
