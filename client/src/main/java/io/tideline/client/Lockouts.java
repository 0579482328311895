package io.tideline.client;

import io.tideline.protocol.Endpoint;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The nodes that have refused this client, and are left in peace for a while. Owned by the loop. */
final class Lockouts {
    private record Lockout(Connection refused, Duration pause, long sinceNanos) {}

    private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(8);

    private final Map<Endpoint, Lockout> byAddress = new HashMap<>();

    /** The connection that was refused, while it is too soon for another. Its calls fail at once. */
    @Nullable
    Connection standIn(Endpoint address) {
        Lockout lockout = byAddress.get(address);
        return lockout != null
                        && System.nanoTime() - lockout.sinceNanos()
                                < lockout.pause().toNanos()
                ? lockout.refused()
                : null;
    }

    /** Does nothing for a connection that has ended in another way. */
    void note(Connection ended) {
        if (ended.refusal().isEmpty() || standIn(ended.address()) != null) {
            return;
        }
        Lockout last = byAddress.get(ended.address());
        Duration pause = last == null ? FIRST_PAUSE : last.pause().multipliedBy(2);
        byAddress.put(
                ended.address(),
                new Lockout(ended, pause.compareTo(LONGEST_PAUSE) < 0 ? pause : LONGEST_PAUSE, System.nanoTime()));
    }

    void lift(Endpoint address) {
        byAddress.remove(address);
    }
}
