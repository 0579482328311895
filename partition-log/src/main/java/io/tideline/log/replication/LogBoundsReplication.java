package io.tideline.log.replication;

import io.tideline.log.state.LogBounds;
import io.tideline.log.state.LogView;
import io.tideline.log.store.ReplicaLog;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Replicates the log start offset and the purge floor. Only the leader decides where the log starts, and its followers
 * copy that. Each replica compacts by itself, but a tombstone goes only once all of them have been compacted past it,
 * those that are down included: until then one might still hold a value that the tombstone hides, and pass it on.
 */
final class LogBoundsReplication {
    private final ReplicaLog log;
    private final InSyncReplicas isr;
    private final Consumer<LogBounds> announce;
    private final Map<Integer, LogBounds> reported = new HashMap<>();
    private final CommitWaiters waiters = new CommitWaiters();
    private LogBounds announced = LogBounds.NONE;

    LogBoundsReplication(ReplicaLog log, InSyncReplicas isr, Consumer<LogBounds> announce) {
        this.log = log;
        this.isr = isr;
        this.announce = announce;
    }

    LogBounds announced() {
        return announced;
    }

    /** Whether a follower's log, which is a prefix of this one, cannot be continued from it. */
    boolean hasLeftBehind(ToLeader.Subscribe follower, boolean mayBeElected) {
        return follower.endOffset() < log.state().firstStoredOffset()
                || (isOldCopy(follower)
                        && (!mayBeElected
                                || follower.endOffset() < log.state().bounds().purgeFloor()));
    }

    /** Whether a follower is compacted less far than every replica once was, as after a restore from a backup. */
    boolean isOldCopy(ToLeader.Subscribe follower) {
        return follower.bounds().fallsShortOf(log.state().bounds().purgeFloor());
    }

    void onReport(int follower, LogBounds bounds) {
        reported.put(follower, bounds);
    }

    /** Whether a follower has deleted all that this log has, as it must before it may be elected. */
    boolean hasFollowed(int follower) {
        return boundsOf(follower).startOffset() >= log.state().startOffset();
    }

    void moveStart(long offset) {
        log.advanceLogStartOffset(offset, 0);
        review();
    }

    /** Calls back once the log starts at an offset or later, durably, on every in-sync replica. */
    Runnable awaitStart(long offset, Consumer<CommitOutcome> then) {
        Runnable cancel = waiters.add(offset, then);
        review();
        return cancel;
    }

    void review() {
        LogBounds own = log.durableBounds();
        long startEverywhere = own.startOffset();
        long cleanedEverywhere = own.cleanedOffset();
        // A follower may have later bounds than this node, from an earlier leader that failed before it told all.
        long start = 0;
        long floor = 0;
        for (int follower : isr.followers()) {
            LogBounds theirs = boundsOf(follower);
            startEverywhere =
                    Math.min(startEverywhere, isr.isAwaited(follower) ? theirs.startOffset() : Long.MAX_VALUE);
            cleanedEverywhere = Math.min(cleanedEverywhere, theirs.cleanedOffset());
            start = Math.max(start, theirs.startOffset());
            floor = Math.max(floor, theirs.purgeFloor());
        }
        LogView state = log.state();
        log.advanceLogStartOffset(
                Math.min(start, state.highWatermark()),
                Math.min(Math.max(floor, cleanedEverywhere), state.highWatermark()));
        LogBounds now = new LogBounds(
                state.startOffset(),
                state.cleaned().tombstonesEnd(),
                state.bounds().purgeFloor());
        if (!now.equals(announced)) {
            announced = now;
            announce.accept(now);
        }
        waiters.releaseUpTo(startEverywhere);
    }

    void end() {
        waiters.abandonAll(CommitOutcome.LEADERSHIP_ENDED);
    }

    private LogBounds boundsOf(int follower) {
        return reported.getOrDefault(follower, LogBounds.NONE);
    }
}
