package io.tideline.log.replication;

import io.tideline.log.segment.Records;
import io.tideline.log.state.LogBounds;
import io.tideline.log.store.ReplicaLog;
import java.util.function.BooleanSupplier;

/** How much of one leader's log has been sent to one follower over one {@link FollowerSession}. */
final class FollowerCursor {
    private static final long MAX_CREDIT_BYTES = 16 << 20;

    private final FollowerSession session;
    private final ReplicaLog log;
    private final int leaderEpoch;
    private final BooleanSupplier catchingUp;
    private final ReplicationThrottle throttle;
    private long nextOffset;

    /** What may be sent while the follower is catching up. A batch is sent whole, so there can be a debt. */
    private long creditBytes;

    private long sentHighWatermark;
    private boolean cancelled;

    /** From when it joins the session's queue until its turn has been sent, a read from disk included. */
    private boolean hasTurn;

    FollowerCursor(
            FollowerSession session,
            ReplicaLog log,
            int leaderEpoch,
            long nextOffset,
            BooleanSupplier catchingUp,
            ReplicationThrottle throttle) {
        this.catchingUp = catchingUp;
        this.throttle = throttle;
        this.session = session;
        this.log = log;
        this.leaderEpoch = leaderEpoch;
        this.nextOffset = nextOffset;
    }

    ReplicaLog log() {
        return log;
    }

    long nextOffset() {
        return nextOffset;
    }

    boolean isOver(FollowerSession over) {
        return over == session && !cancelled;
    }

    boolean isOpen() {
        return session.isOpen() && !cancelled;
    }

    boolean hasSent(FollowerSession over, long offset) {
        return isOver(over) && offset <= nextOffset;
    }

    /**
     * Sends the bounds ahead of all batches that are read from now on, regardless of the follower's flow-control
     * window.
     */
    void announce(LogBounds bounds) {
        if (isOpen()) {
            session.send(new LogBoundsUpdate(log.name().partition(), leaderEpoch, bounds));
        }
    }

    void probe(long probeNumber) {
        if (isOpen()) {
            session.send(new LeadershipProbe(log.name().partition(), leaderEpoch, probeNumber));
        }
    }

    /** Ends this subscription, and has the follower start again with the log's first segment. */
    void rebuild() {
        cancel();
        session.send(new ToFollower.Rebuild(
                log.name().partition(),
                leaderEpoch,
                log.state().emptiedAt(log.state().firstStoredOffset())));
    }

    void cancel() {
        cancelled = true;
    }

    boolean isCancelled() {
        return cancelled;
    }

    /**
     * Whether the throttle applies. It never does from the high watermark on, where the follower may join the ISR while
     * it waits for its turn.
     */
    boolean isCatchingUp() {
        return nextOffset < log.state().highWatermark() && catchingUp.getAsBoolean();
    }

    boolean needsCredit() {
        return creditBytes <= 0 && isOpen() && isCatchingUp();
    }

    /** How much this turn may take. With none, the turn comes again when there is credit. */
    int startTurn(int wantedBytes) {
        if (needsCredit()) {
            throttle.await(this);
            return 0;
        }
        return creditBytes > 0 && isCatchingUp() ? (int) Math.min(wantedBytes, creditBytes) : wantedBytes;
    }

    void resume(long credit) {
        creditBytes += credit;
        session.enqueue(this);
    }

    /**
     * New records are not counted, or a follower could never catch up with a partition that grows faster than the
     * limit.
     */
    void onAppended(int bytes) {
        if (isCatchingUp()) {
            creditBytes = Math.min(MAX_CREDIT_BYTES, creditBytes + bytes);
        }
        offerMore();
    }

    /** Asks the session for a turn if there is anything that the follower has not been told. */
    void offerMore() {
        boolean hasNews = nextOffset < log.state().endOffset()
                || sentHighWatermark < log.state().highWatermark();
        if (hasNews && !hasTurn && !cancelled) {
            hasTurn = true;
            session.enqueue(this);
        }
    }

    /** Ends a turn with the records that follow {@link #nextOffset}. */
    ToFollower.Batches take(Records records) {
        if (isCatchingUp()) {
            creditBytes -= records.bytes().readableBytes();
        }
        hasTurn = false;
        nextOffset = records.endOffset();
        sentHighWatermark = log.state().highWatermark();

        if (nextOffset == log.state().endOffset() && creditBytes != 0) {
            long unused = Math.max(0, creditBytes);
            creditBytes = 0;
            throttle.giveBack(unused);
        }
        return new ToFollower.Batches(
                log.name().partition(),
                leaderEpoch,
                sentHighWatermark,
                log.state().writtenMillisAt(nextOffset - 1).orElse(ToFollower.Batches.UNDATED),
                records.bytes());
    }
}
