package io.tideline.log.replication;

/**
 * Whether one follower keeps up. The leader notes its own durable end as a mark, and times how long the follower takes
 * to reach it. A follower that is always a little behind a busy leader passes each mark quickly; one that makes
 * progress but too little does not. A leader with a slow disk sets no marks that it has not reached itself.
 *
 * <p>Leaving the ISR lets the load rush ahead or dry up, so a slow follower can soon look caught up. It is therefore
 * put on probation, which doubles with each relapse and starts over whenever the follower is seen to struggle.
 */
final class FollowerLag {
    /** How long a follower that is behind may report nothing, on any partition, before it counts as cut off or hung. */
    static final long SILENCE_MILLIS = 2_000;

    private static final long NO_MARK = -1;
    private static final int MAX_DOUBLINGS = 4;

    private final long lagLimitMillis;
    private long markOffset = NO_MARK;
    private long markAgeMillis;
    private long nodeReports;
    private long silentMillis;
    private int evictions;
    private long probationMillis;
    private long steadyMillis;

    FollowerLag(long lagLimitMillis) {
        this.lagLimitMillis = lagLimitMillis;
    }

    /** {@code reports} counts what the follower's node has reported on all partitions. */
    void tick(long elapsedMillis, long followerEnd, long leaderEnd, long reports) {
        boolean behind = markOffset != NO_MARK && followerEnd < markOffset;
        silentMillis = behind && reports == nodeReports ? silentMillis + elapsedMillis : 0;
        nodeReports = reports;
        if (behind) {
            markAgeMillis += elapsedMillis;
        } else {
            markOffset = followerEnd < leaderEnd ? leaderEnd : NO_MARK;
            markAgeMillis = 0;
        }
        steadyMillis = markAgeMillis > lagLimitMillis / 2 || silentMillis > SILENCE_MILLIS / 2
                ? 0
                : steadyMillis + elapsedMillis;
        if (steadyMillis >= probationMillis) {
            probationMillis = 0;
        }
        if (steadyMillis > lagLimitMillis << (MAX_DOUBLINGS + 1)) {
            evictions = 0;
        }
    }

    /** Starts timing afresh, for a follower that has just joined or that is down and so not to be judged by lag. */
    void clearMark() {
        markOffset = NO_MARK;
        markAgeMillis = 0;
        silentMillis = 0;
    }

    boolean isLagging(long followerEnd) {
        return isSilent(followerEnd, SILENCE_MILLIS) || (followerEnd < markOffset && markAgeMillis > lagLimitMillis);
    }

    boolean isSilent(long followerEnd, long limitMillis) {
        return followerEnd < markOffset && silentMillis > limitMillis;
    }

    void onEvicted() {
        long timeoutMillis = markAgeMillis > lagLimitMillis ? lagLimitMillis : SILENCE_MILLIS;
        probationMillis = timeoutMillis << Math.min(evictions++, MAX_DOUBLINGS);
        steadyMillis = 0;
    }

    boolean isOnProbation() {
        return probationMillis > 0;
    }

    boolean needsTicks() {
        return markOffset != NO_MARK || isOnProbation();
    }
}
