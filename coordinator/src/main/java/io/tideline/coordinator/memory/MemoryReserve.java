package io.tideline.coordinator.memory;

/** The part of a limit that a request must leave free, so that a flood is refused before those who were there first. */
public enum MemoryReserve {
    NONE(0),

    /** For those that are not {@link UsageHistory#SHORT_LIVED}. */
    FOR_OLDER(1),

    /** For the groups that have offsets, and the transactional ids that exist. */
    FOR_EXISTING(2),

    /** For those, and for new groups with members. A commit from outside founds a group that cannot be evicted at once. */
    FOR_MEMBERS(3);

    private final int thirtySeconds;

    MemoryReserve(int thirtySeconds) {
        this.thirtySeconds = thirtySeconds;
    }

    long bytesOf(long limitBytes) {
        return limitBytes / 32 * thirtySeconds;
    }
}
