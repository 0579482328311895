package io.tideline.metadata.clock;

import java.time.Instant;
import java.time.InstantSource;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The time on one node, for whatever is stored with a time or expires by it. It is the node's wall clock while that is near the
 * controller's readings, which are the less exact. Otherwise it is the last reading, carried on by the monotonic clock, so that a
 * wall clock which jumps has no effect even between two heartbeats. Any thread may read it.
 */
public final class ClusterClock implements InstantSource {
    /** The longest that the answer to a heartbeat may take and still be believed. */
    private static final long ROUND_TRIP_MILLIS = 1_000;

    private final LongSupplier wallMillis;
    private final LongSupplier monotonicMillis;

    /** From the monotonic clock to the last reading. */
    private volatile @Nullable Long offsetMillis;

    private long leaptMillis;

    public ClusterClock(LongSupplier wallMillis, LongSupplier monotonicMillis) {
        this.wallMillis = wallMillis;
        this.monotonicMillis = monotonicMillis;
    }

    public ClockReport report() {
        Long offset = offsetMillis;
        return new ClockReport(
                wallMillis.getAsLong(),
                offset == null ? OptionalLong.empty() : OptionalLong.of(monotonicMillis() + offset));
    }

    public long monotonicMillis() {
        return monotonicMillis.getAsLong();
    }

    /** Takes the answer to a heartbeat that left at {@code sentMillis} by the monotonic clock. */
    public synchronized void adopt(long agreedMillis, long sentMillis) {
        long nowMillis = monotonicMillis();
        if (nowMillis - sentMillis <= ROUND_TRIP_MILLIS) {
            Long before = offsetMillis;
            long leapMillis = before == null ? 0 : agreedMillis - nowMillis - before;
            leaptMillis += leapMillis > ClockConsensus.FAR_MILLIS ? leapMillis : 0;
            offsetMillis = agreedMillis - nowMillis;
        }
    }

    /**
     * The sum of the jumps forward from one reading to the next. No later {@link #millis} is from before one that it
     * includes.
     */
    public synchronized long leaptMillis() {
        return leaptMillis;
    }

    /** Whether this process has been told a time that most nodes agree on. Until then this is the wall clock, which may be wrong. */
    public boolean isAgreed() {
        return offsetMillis != null;
    }

    /** How far the wall clock is ahead of the last reading; 0 without one. */
    public long wallOffsetMillis() {
        Long offset = offsetMillis;
        return offset == null ? 0 : wallMillis.getAsLong() - (monotonicMillis() + offset);
    }

    /** How far the wall clock is behind, if that is so far that it is not used, and otherwise 0. Empty without a reading. */
    public OptionalLong wallLagMillis() {
        if (!isAgreed()) {
            return OptionalLong.empty();
        }
        long lagMillis = -wallOffsetMillis();
        return OptionalLong.of(lagMillis > ClockConsensus.FAR_MILLIS ? lagMillis : 0);
    }

    /** How much later than {@link #millis} it may be. A reading lacks the time that it and the samples took to arrive. */
    public long slackMillis() {
        return Math.abs(wallOffsetMillis()) > ClockConsensus.FAR_MILLIS ? ClockConsensus.FAR_MILLIS : 0;
    }

    @Override
    public long millis() {
        Long offset = offsetMillis;
        long wall = wallMillis.getAsLong();
        long carriedOn = offset == null ? wall : monotonicMillis() + offset;
        return Math.abs(wall - carriedOn) <= ClockConsensus.FAR_MILLIS ? wall : carriedOn;
    }

    @Override
    public Instant instant() {
        return Instant.ofEpochMilli(millis());
    }
}
