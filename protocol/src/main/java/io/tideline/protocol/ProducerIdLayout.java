package io.tideline.protocol;

import java.time.Instant;

/**
 * The bit layout of a producer id. An id encodes when it was issued, so a greater id is a later one, within the nodes'
 * clock skew. From the top it has a 0, a 1, 32 bits of seconds since 2020, and 30 bits that distinguish the ids of one
 * second. The ids of Kafka and of 0.1.0 count up from 0, and so are far below all of these.
 */
public final class ProducerIdLayout {
    /** Ids up to this one may be Kafka's, and so belong to a producer that began its sequences in another cluster. */
    public static final long LAST_FOREIGN = (1L << 36) - 1;

    /**
     * How many processes can issue ids in one second. No two nodes of a cluster have node epochs that are equal modulo
     * this.
     */
    public static final int SLOTS = 1 << 14;

    public static final int IDS_PER_SECOND = 1 << 16;

    private static final long FIRST = 1L << 62;
    private static final long FIRST_SECOND =
            Instant.parse("2020-01-01T00:00:00Z").getEpochSecond();
    private static final int SERIAL_BITS = 30;
    private static final long SERIAL_MASK = (1L << SERIAL_BITS) - 1;

    /** Each of two nodes' clocks may be ten seconds from the cluster's time. */
    private static final long SKEW_MILLIS = 20_000;

    private ProducerIdLayout() {}

    /**
     * Ids differ if their seconds, slots or counters do. Mixing in the cluster id makes a clash with another cluster
     * unlikely.
     */
    public static long of(long epochSecond, String clusterId, long nodeEpoch, int counter) {
        long serial = (nodeEpoch % SLOTS) * IDS_PER_SECOND + Math.floorMod(counter, IDS_PER_SECOND);
        return firstOf(epochSecond) | ((serial ^ clusterId.hashCode()) & SERIAL_MASK);
    }

    /** No node can have issued a greater id by this time. */
    public static long lastAt(long epochMillis) {
        return firstOf((epochMillis + SKEW_MILLIS) / 1000) | SERIAL_MASK;
    }

    private static long firstOf(long epochSecond) {
        return FIRST | (Math.max(0, Math.min(epochSecond - FIRST_SECOND, 0xFFFF_FFFFL)) << SERIAL_BITS);
    }
}
