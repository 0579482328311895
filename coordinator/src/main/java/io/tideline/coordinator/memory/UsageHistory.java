package io.tideline.coordinator.memory;

import java.time.Duration;

/** How much of its past suggests that a group or a transactional id will be used again. The first is evicted first. */
public enum UsageHistory {
    SHORT_LIVED,

    /** It was in use for one stretch of under a day, as a pod with a random id is, and a nightly job on its first night. */
    SINGLE_RUN,

    LONG_RUNNING,

    /** It has come back after an {@link #ABSENCE}, which a random id never does. */
    RETURNED;

    public static final Duration ABSENCE = Duration.ofHours(1);

    /**
     * Takes the place of the first use once that no longer matters, because it has come back. It also stands for a first
     * use that was not stored, as at cluster version 1, since that one may have come back too.
     */
    public static final long RETURNED_MILLIS = Long.MIN_VALUE / 2;

    private static final Duration SHORT_LIFE = Duration.ofMinutes(5);
    private static final Duration LONG_RUN = Duration.ofDays(1);

    public static UsageHistory of(long firstUseMillis, long lastUseMillis) {
        if (firstUseMillis == RETURNED_MILLIS) {
            return RETURNED;
        }
        long lifeMillis = lastUseMillis - firstUseMillis;
        if (lifeMillis < SHORT_LIFE.toMillis()) {
            return SHORT_LIVED;
        }
        return lifeMillis < LONG_RUN.toMillis() ? SINGLE_RUN : LONG_RUNNING;
    }

    /** The others are throw-aways, as far as can be told. */
    public boolean isEstablished() {
        return this == LONG_RUNNING || this == RETURNED;
    }

    /** What must stay free when one that already has state grows. */
    public MemoryReserve reserve() {
        return this == SHORT_LIVED ? MemoryReserve.FOR_OLDER : MemoryReserve.NONE;
    }
}
