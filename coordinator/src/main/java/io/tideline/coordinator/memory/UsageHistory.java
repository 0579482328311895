package io.tideline.coordinator.memory;

import java.time.Duration;

/** Classifies a group or transactional id by how likely it is to be used again. Earlier constants are evicted first. */
public enum UsageHistory {
    SHORT_LIVED,

    /** In use for one stretch of under a day, like a pod with a random id, or a nightly job on its first night. */
    SINGLE_RUN,

    LONG_RUNNING,

    /** It has come back after an {@link #ABSENCE}, which a random id never does. */
    RETURNED;

    public static final Duration ABSENCE = Duration.ofHours(1);

    /**
     * Replaces the time of first use once a group or id has returned. It also stands for a first use that was not
     * stored, as at cluster version 1, since that one may have returned too.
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

    /** The other kinds look like throwaway ids. */
    public boolean isEstablished() {
        return this == LONG_RUNNING || this == RETURNED;
    }

    /** The reserve that must stay free when an existing group or id of this kind grows. */
    public MemoryReserve reserve() {
        return this == SHORT_LIVED ? MemoryReserve.FOR_OLDER : MemoryReserve.NONE;
    }
}
