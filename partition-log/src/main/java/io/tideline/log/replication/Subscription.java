package io.tideline.log.replication;

import io.tideline.log.segment.Records;
import io.tideline.log.state.Bounds;
import io.tideline.log.store.ReplicaLog;

/** How much of one leader's log has been sent to one follower over one {@link Feed}. */
final class Subscription {
    private final Feed feed;
    private final ReplicaLog log;
    private final int leaderEpoch;
    private long nextOffset;
    private long sentHighWatermark;
    private boolean cancelled;

    /** From when it joins the feed's queue until its turn has been sent, a read from disk included. */
    private boolean hasTurn;

    Subscription(Feed feed, ReplicaLog log, int leaderEpoch, long nextOffset) {
        this.feed = feed;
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

    boolean isOver(Feed over) {
        return over == feed && !cancelled;
    }

    boolean isOpen() {
        return feed.isOpen() && !cancelled;
    }

    boolean hasSent(Feed over, long offset) {
        return isOver(over) && offset <= nextOffset;
    }

    /** Ahead of all batches that are read from now on, and whatever the follower has granted. */
    void announce(Bounds bounds) {
        if (isOpen()) {
            feed.send(new Trimmed(log.name().partition(), leaderEpoch, bounds));
        }
    }

    /** Ends this subscription, and has the follower start again with the log's first segment. */
    void rebuild() {
        cancel();
        feed.send(new ToFollower.Rebuild(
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

    /** Asks the feed for a turn if there is anything that the follower has not been told. */
    void offerMore() {
        boolean hasNews = nextOffset < log.state().endOffset()
                || sentHighWatermark < log.state().highWatermark();
        if (hasNews && !hasTurn && !cancelled) {
            hasTurn = true;
            feed.enqueue(this);
        }
    }

    /** Ends a turn with the records that follow {@link #nextOffset}. */
    ToFollower.Batches take(Records records) {
        hasTurn = false;
        nextOffset = records.endOffset();
        sentHighWatermark = log.state().highWatermark();
        return new ToFollower.Batches(log.name().partition(), leaderEpoch, sentHighWatermark, records.bytes());
    }
}
