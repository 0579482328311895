package io.tideline.log.replication;

import io.tideline.log.producers.SequenceCheck;
import io.tideline.log.state.EpochEnd;
import io.tideline.log.state.LogBounds;
import io.tideline.log.state.LogView;
import io.tideline.log.store.ReplicaLog;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.ProducerIdLayout;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.replica.ReplicaReport;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's leadership of one partition for one epoch: it orders appends and moves the high watermark. */
public final class Leader extends ReplicaRole {
    private static final Logger LOG = LoggerFactory.getLogger(Leader.class);

    /** It uses the one error code that every producer simply retries. */
    private static final Refusal PRODUCER_NOT_LOADED =
            new Refusal(ErrorCode.NOT_ENOUGH_REPLICAS, "The producer's earlier batches are being looked up on disk.");

    private final LeaderContext context;
    private final ReplicaLog log;
    private final LogView state;
    private final long epochStartOffset;
    private final long lastProducerIdAtStart;
    private final InSyncReplicas isr;
    private final LogBoundsReplication logStart;
    private final RetentionCheck retentionCheck;
    private final LeadershipCheck leadershipCheck;

    private final Map<Integer, FollowerCursor> cursors = new LinkedHashMap<>();
    private final CommitWaiters waiters = new CommitWaiters();
    private final LeaderHandover handover = new LeaderHandover(this::report);
    private ReplicaAssignment assignment;
    private boolean ended;

    Leader(LeaderContext context, ReplicaLog log, ReplicaAssignment assignment) {
        Invariant.check(assignment.leaderEpoch() > log.state().lastEpoch(), "a leader epoch was used twice");
        this.context = context;
        this.log = log;
        this.state = log.state();
        this.epochStartOffset = state.endOffset();
        this.lastProducerIdAtStart = ProducerIdLayout.lastAt(context.nowMillis());
        this.isr = new InSyncReplicas(context, assignment);
        this.logStart = new LogBoundsReplication(
                log, isr, bounds -> cursors.values().forEach(cursor -> cursor.announce(bounds)));
        this.leadershipCheck =
                new LeadershipCheck(isr, number -> cursors.values().forEach(cursor -> cursor.probe(number)));
        this.retentionCheck = new RetentionCheck(log, context.retentionReport());
        this.assignment = assignment;
        if (assignment.uncleanEpoch() == assignment.leaderEpoch()) {
            LOG.warn(
                    "Leading {} after an unclean election: records that other replicas had committed from offset {} on are lost",
                    log.name(),
                    epochStartOffset);
        }
        handover.update(assignment.handingOver());
        logStart.review();
        onDurable();
        isr.maybeShrinkIsr();
    }

    @Override
    public int epoch() {
        return assignment.leaderEpoch();
    }

    public boolean hasEnded() {
        return ended;
    }

    @Override
    public boolean servesReads() {
        return !ended;
    }

    @Override
    public ReplicaLog log() {
        return log;
    }

    /**
     * Whether the high watermark may be shown as the partition's end. Until it reaches this epoch's first offset, an
     * earlier leader may have shown a later one.
     */
    public boolean knowsEnd() {
        return state.highWatermark() >= epochStartOffset;
    }

    /** While this is so the epoch may end at any moment, and a record must be committed before it is acknowledged. */
    public boolean isHandingOver() {
        return handover.isAsked();
    }

    /**
     * Calls back when the epoch has ended or takes records, at once if it does. Returns an action that cancels the
     * wait.
     */
    public Runnable awaitHandover(Runnable then) {
        return handover.await(then);
    }

    /**
     * Appends a valid batch, writing its offset and epoch into it.
     *
     * @param needsMinimumIsr whether the producer will wait for the commit, and so should be refused if none can come
     */
    public AppendResult append(RecordBatch batch, boolean needsMinimumIsr) {
        context.checkOwner();
        Invariant.check(!ended, "a leader appended after its epoch had ended");
        SequenceCheck sequence = state.checkSequence(batch);
        if (sequence instanceof SequenceCheck.NotLoaded) {
            log.producers().prefetch(batch.producerId());
            return new AppendResult.Refused(PRODUCER_NOT_LOADED);
        }
        log.producers().onUsed(batch.producerId());
        // Before any refusal, which would tell the producer that a batch is not written when it is.
        if (sequence instanceof SequenceCheck.Duplicate first) {
            return new AppendResult.Appended(first.baseOffset(), first.endOffset(), first.maxTimestamp());
        }
        if (handover.isDraining()) {
            return new AppendResult.Refused(
                    new Refusal(ErrorCode.NOT_LEADER_OR_FOLLOWER, "The partition's leadership is being handed over."));
        }
        if (context.isDiskFull()) {
            return new AppendResult.Refused(new Refusal(
                    ErrorCode.KAFKA_STORAGE_ERROR,
                    "The disk of node %d is full. Free some space, or delete a topic.".formatted(assignment.leader())));
        }
        if (needsMinimumIsr && isr.isBelowMinimum()) {
            return new AppendResult.Refused(new Refusal(
                    ErrorCode.NOT_ENOUGH_REPLICAS,
                    "Only %d of the in-sync replicas of %s can take records, and min.insync.replicas is %d."
                            .formatted(isr.ableMembers(), log.name(), assignment.minInSyncReplicas())));
        }
        if (sequence instanceof SequenceCheck.Refused refused) {
            return new AppendResult.Refused(refused.refusal());
        }
        appendOwn(batch);
        return new AppendResult.Appended(batch.baseOffset(), batch.endOffset(), batch.maxTimestamp());
    }

    /**
     * Whether a producer of which the log has no trace may have written here all the same. If not, it has yet to send
     * sequence 0.
     */
    public boolean mayHaveForgotten(long producerId) {
        return producerId <= state.lastForgottenProducerId()
                || (assignment.uncleanEpoch() >= 0 && producerId <= lastProducerIdAtStart);
    }

    /**
     * Appends with no checks, for the rest of a write of this node's own whose first batch {@link #append} has taken.
     */
    public void appendOwn(RecordBatch batch) {
        Invariant.check(!ended, "a leader appended after its epoch had ended");
        batch.assign(state.endOffset(), epoch());
        log.append(batch, assignment.policy().segments());
        // Followers write while this node does: nothing commits until every one of those syncs is done.
        cursors.values().forEach(cursor -> cursor.onAppended(batch.sizeInBytes()));
    }

    /** Calls back once, at once if the records are committed already. Returns an action that cancels the wait. */
    public Runnable awaitCommit(long endOffset, Consumer<CommitOutcome> then) {
        context.checkOwner();
        // The high watermark of a later epoch would acknowledge another leader's records at the same offsets.
        Invariant.check(!ended, "a commit is awaited after its epoch has ended");
        Runnable cancel = waiters.add(endOffset, then);
        waiters.releaseUpTo(state.highWatermark());
        abandonIfTooFew();
        return cancel;
    }

    /** False where compaction alone cleans the log, and its readers count on finding every key. */
    public boolean allowsDeletion() {
        return assignment.policy().retention().isPresent()
                || assignment.policy().compaction().isEmpty();
    }

    /**
     * Deletes the records below a committed offset, and calls back once that is durable on every in-sync replica.
     * Returns an action that cancels the wait.
     */
    public Runnable deleteBelow(long offset, Consumer<CommitOutcome> then) {
        logStart.moveStart(offset);
        return logStart.awaitStart(offset, then);
    }

    /**
     * Calls back once, with whether this node was still the leader at some moment after this call. If so, whatever has
     * been committed before the call is in this log. Takes a round trip to the followers, and no write.
     */
    public void confirm(Consumer<Boolean> then) {
        context.checkOwner();
        Invariant.check(!ended, "a leader checked its leadership after its epoch had ended");
        leadershipCheck.ask(then);
        context.requestTick(this);
    }

    /**
     * How many records the slowest follower lacks. One not heard from in this epoch is taken to lack just this epoch's.
     */
    public long followerLag() {
        return state.endOffset() - isr.lowestFollowerEnd(state.endOffset(), epochStartOffset);
    }

    /** Whether every in-sync follower is connected. One that learns of a later leader says so, or leaves. */
    public boolean hasAllFollowers() {
        return isr.followers().stream().filter(isr::isAwaited).allMatch(this::isReplicatingTo);
    }

    /** Whether a follower is connected, and its log has been found to match this one. */
    public boolean isReplicatingTo(int node) {
        FollowerCursor cursor = cursors.get(node);
        return cursor != null && cursor.isOpen();
    }

    void enforceRetention(long nowMillis, long uptimeMillis) {
        // Retention spares open transactions, but not on a full disk: no transaction marker could be written to end
        // them, so the disk would stay full.
        long limit = context.isDiskFull() ? state.highWatermark() : state.lastStableOffset();
        long start = assignment
                .policy()
                .retention()
                .map(retention -> retentionCheck.startOf(retention, limit, nowMillis, uptimeMillis))
                .orElse(0L);
        if (start > state.startOffset()) {
            logStart.moveStart(start);
        }
    }

    boolean isFollowedBy(int node) {
        return isr.isFollower(node);
    }

    boolean isOldCopy(ToLeader.Subscribe request) {
        return logStart.isOldCopy(request);
    }

    /**
     * Starts to replicate to a follower if its log is a prefix of this one, and otherwise tells it where the two
     * diverge.
     */
    void subscribe(FollowerSession session, ToLeader.Subscribe request) {
        FollowerCursor replaced = cursors.remove(session.followerNode());
        if (replaced != null) {
            replaced.cancel();
        }
        EpochEnd nearest = state.endOf(request.lastEpoch());
        if (nearest.epoch() != request.lastEpoch() || nearest.endOffset() < request.endOffset()) {
            int nextEpoch = nearest.endOffset() < state.endOffset() ? state.epochAt(nearest.endOffset()) : -1;
            session.send(new ToFollower.Diverged(request.partition(), epoch(), nearest, nextEpoch));
            return;
        }
        int follower = session.followerNode();
        // A follower that commits wait for is never throttled.
        FollowerCursor cursor = new FollowerCursor(
                session,
                log,
                epoch(),
                request.endOffset(),
                () -> !isr.isAwaited(follower) && !isr.isBelowMinimum(),
                context.throttle());
        if (logStart.hasLeftBehind(
                request, isr.isAwaited(follower) && !assignment.flags().lost().contains(follower))) {
            isr.onDurable(follower, session.followerNodeEpoch(), 0);
            cursor.rebuild();
            return;
        }
        cursors.put(session.followerNode(), cursor);
        if (!logStart.announced().equals(LogBounds.NONE)) {
            cursor.announce(logStart.announced());
        }
        onFollowerBounds(session, request.bounds());
        onFollowerDurable(session, request.endOffset());
        leadershipCheck.repeat();
        cursor.offerMore();
    }

    void onFollowerDurable(FollowerSession session, long offset) {
        FollowerCursor cursor = cursors.get(session.followerNode());
        // Only a log that was found to match this one, and was then replicated from it, holds this leader's records.
        if (cursor != null && cursor.hasSent(session, offset)) {
            context.followerNode(session.followerNode()).reports++;
            isr.onDurable(session.followerNode(), session.followerNodeEpoch(), offset);
            maybeAdvanceHighWatermark();
        }
    }

    void onFollowerBounds(FollowerSession session, LogBounds bounds) {
        FollowerCursor cursor = cursors.get(session.followerNode());
        if (cursor != null && cursor.isOver(session)) {
            logStart.onReport(session.followerNode(), bounds);
            logStart.review();
            context.requestTick(this);
        }
    }

    void onProbeAnswer(FollowerSession session, long number) {
        leadershipCheck.onAnswer(session.followerNode(), number);
    }

    void tick() {
        if (ended) {
            return;
        }
        logStart.review();
        leadershipCheck.tick(LeaderContext.TICK_MILLIS);
        if (isr.tick(LeaderContext.TICK_MILLIS, log.durableEnd()) || leadershipCheck.isUnderWay()) {
            context.requestTick(this);
        }
        maybeExpandIsr();
        handover.tick(LeaderContext.TICK_MILLIS);
        reviewHandover();
        if (isr.shouldYield()) {
            report(ReplicaReport.Kind.CANNOT_LEAD);
            context.requestTick(this);
        }
        // A busy follower learns the high watermark with its next batches. This tells the others.
        cursors.values().forEach(FollowerCursor::offerMore);
    }

    @Override
    void update(ReplicaAssignment next) {
        Invariant.check(next.leaderEpoch() == epoch(), "a leader would go on into another epoch");
        assignment = next;
        isr.update(next);
        handover.update(next.handingOver());
        cursors.forEach((follower, cursor) -> {
            if (!isr.isFollower(follower)) {
                cursor.cancel();
            }
        });
        cursors.values().removeIf(FollowerCursor::isCancelled);
        onDurable();
        isr.maybeShrinkIsr();
        abandonIfTooFew();
        leadershipCheck.review();
    }

    @Override
    void onBounds() {
        logStart.review();
    }

    @Override
    void onDurable() {
        maybeAdvanceHighWatermark();
        context.requestTick(this);
    }

    @Override
    void end() {
        ended = true;
        cursors.values().forEach(FollowerCursor::cancel);
        // Before the next role can truncate, and another leader's records can take the offsets that they wait for.
        waiters.abandonAll(CommitOutcome.LEADERSHIP_ENDED);
        logStart.end();
        leadershipCheck.fail();
        handover.update(false);
        notifyWatchers();
    }

    private void abandonIfTooFew() {
        if (isr.isBelowMinimum()) {
            waiters.abandonAll(CommitOutcome.TOO_FEW_IN_SYNC);
        }
    }

    private void maybeAdvanceHighWatermark() {
        long durableEverywhere = isr.durableEverywhere(log.durableEnd());
        if (durableEverywhere > state.highWatermark()) {
            log.advanceHighWatermark(durableEverywhere);
            waiters.releaseUpTo(durableEverywhere);
            notifyWatchers();
            context.requestTick(this);
        }
        maybeExpandIsr();
        reviewHandover();
    }

    private void reviewHandover() {
        if (handover.isAsked()) {
            handover.review(state.highWatermark() == state.endOffset());
            context.requestTick(this);
        }
    }

    private void maybeExpandIsr() {
        // An earlier leader may have committed anything below this epoch's start, and a member must hold all of it.
        isr.maybeExpandIsr(Math.max(state.highWatermark(), epochStartOffset), logStart::hasFollowed);
        if (isr.hasOpenProposal()) {
            context.requestTick(this);
        }
    }

    private void report(ReplicaReport.Kind kind) {
        context.report(assignment.leaderNodeEpoch(), assignment.report(kind, state));
    }
}
