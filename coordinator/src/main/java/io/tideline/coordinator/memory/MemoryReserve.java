package io.tideline.coordinator.memory;

/**
 * The part of a limit that a request must leave free, so that a flood of new ids is refused before existing users are.
 */
public enum MemoryReserve {
    NONE(0),

    /** Kept for groups and ids that are not {@link UsageHistory#SHORT_LIVED}. */
    FOR_OLDER(1),

    /** Kept for groups that have offsets, and transactional ids that exist. */
    FOR_EXISTING(2),

    /**
     * Also kept for new groups with members. A commit by a non-member creates a group that cannot be evicted at once.
     */
    FOR_MEMBERS(3);

    private final int thirtySeconds;

    MemoryReserve(int thirtySeconds) {
        this.thirtySeconds = thirtySeconds;
    }

    long bytesOf(long limitBytes) {
        return limitBytes / 32 * thirtySeconds;
    }
}
