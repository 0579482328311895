package io.tideline.log.replication;

import io.tideline.log.format.Stored;
import io.tideline.log.state.EpochEnd;
import io.tideline.log.state.LogBounds;
import io.tideline.log.state.LogState;
import io.tideline.log.state.LogView;
import io.tideline.log.store.ReplicaLog;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.record.BatchRewriter;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.replica.ReplicaReport;
import io.tideline.protocol.wire.MalformedException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows one partition's leader for one epoch. It subscribes from its end, truncates whatever diverges from the
 * leader's log, subscribes again until the two agree, and from then on appends what it is sent and reports what is
 * durable.
 */
final class Follower extends ReplicaRole {
    private static final Logger LOG = LoggerFactory.getLogger(Follower.class);

    private static final long RETRY_MILLIS = 1_000;

    private final LeaderSession session;
    private final ReplicaLog log;
    private final LogView state;
    private final long metadataVersion;
    private final int nodeId;
    private ReplicaAssignment assignment;
    private long leaderHighWatermark;
    private LogBounds leaderBounds = LogBounds.NONE;
    private boolean subscribed;
    private boolean hasRefusedLeader;

    /** Incremented when the subscription or the role ends, which cancels any step that was waiting for the disk. */
    private int attempt;

    Follower(int nodeId, LeaderSession session, ReplicaLog log, ReplicaAssignment assignment, long metadataVersion) {
        this.nodeId = nodeId;
        this.session = session;
        this.log = log;
        this.state = log.state();
        this.assignment = assignment;
        this.metadataVersion = metadataVersion;
        session.add(this);
    }

    @Override
    public ReplicaLog log() {
        return log;
    }

    @Override
    public int epoch() {
        return assignment.leaderEpoch();
    }

    /**
     * Any replica's log is correct up to its high watermark, but one that is not subscribed would keep its readers
     * waiting.
     */
    @Override
    public boolean servesReads() {
        return subscribed
                && assignment.isr().contains(nodeId)
                && !assignment.flags().mustCatchUp(nodeId)
                && !assignment.flags().damaged().contains(nodeId);
    }

    PartitionId partition() {
        return log.name().partition();
    }

    /**
     * Subscribes once the whole log, and any truncation of it, is durable: the leader takes the request's end offset as
     * durable.
     */
    void subscribe() {
        int mine = abandonAttempt();
        if (state.lacksProducers()) {
            session.producerCopier().add(new ProducerCopier.Copy(log, epoch(), () -> attempt == mine, complete -> {
                if (complete) {
                    subscribe();
                } else {
                    subscribeLater(mine);
                }
            }));
            return;
        }
        log.whenDurable(() -> {
            if (attempt == mine) {
                Invariant.check(
                        log.durableEnd() == state.endOffset(), "a follower would report records that are not durable");
                subscribed = true;
                session.send(new ToLeader.Subscribe(
                        partition(),
                        assignment.leaderEpoch(),
                        metadataVersion,
                        state.endOffset(),
                        state.lastEpoch(),
                        reportedBounds()));
            }
        });
    }

    int abandonAttempt() {
        subscribed = false;
        notifyWatchers();
        return ++attempt;
    }

    /** Throws {@link MalformedException}, having changed nothing, if the message's batches do not continue this log. */
    void receive(ToFollower.Batches message) {
        if (listensTo(message.leaderEpoch())) {
            long writtenMillis = message.writtenMillis() == ToFollower.Batches.UNDATED
                    ? session.stampMillis()
                    : message.writtenMillis();
            verified(message)
                    .forEach(batch -> log.append(batch, assignment.policy().segments(), writtenMillis));
            leaderHighWatermark = message.highWatermark();
            followLeader();
        }
    }

    void receive(ToFollower.Diverged message) {
        if (listensTo(message.leaderEpoch())) {
            truncate(message.nearest(), message.nextEpoch());
        }
    }

    void receive(LogBoundsUpdate message) {
        if (listensTo(message.leaderEpoch())) {
            leaderBounds = message.bounds();
            followLeader();
        }
    }

    void receive(ToFollower.Rebuild message) {
        if (!listensTo(message.leaderEpoch())) {
            return;
        }
        LogView empty = new LogState(message.empty());
        if (message.empty().getSegmentsCount() > 0
                || message.empty().getProducerFilesCount() > 0
                || message.empty().getTransactionsCount() > 0
                || empty.startOffset() < 0
                || empty.startOffset() != empty.endOffset()
                || empty.highWatermark() != empty.endOffset()
                || empty.lastEpoch() > assignment.leaderEpoch()) {
            throw new MalformedException("the new start of " + log.name() + " makes no sense");
        }
        int mine = abandonAttempt();
        log.whenDurable(() -> {
            if (attempt == mine) {
                session.logTruncation(
                        "Copying %s anew from offset %d: node %d has cleaned its log past this one's end, offset %d"
                                .formatted(log.name(), empty.startOffset(), assignment.leader(), state.endOffset()));
                log.reset(message.empty());
                subscribe();
            }
        });
    }

    /** How far the leader's tombstones need this replica to have been compacted. */
    long wantedOffset() {
        return leaderBounds.cleanedOffset();
    }

    /** Tells the leader of a later epoch, in case the controller cannot reach it. */
    void tellLeaderOf(ReplicaAssignment next) {
        if (next.leaderEpoch() > assignment.leaderEpoch()) {
            session.send(new ToLeader.Superseded(partition(), next.leaderEpoch(), next.leader()));
        }
    }

    LeaderSession session() {
        return session;
    }

    @Override
    void update(ReplicaAssignment next) {
        Invariant.check(
                next.leaderEpoch() == epoch(), "a follower would go on into another epoch without reconciling its log");
        assignment = next;
        notifyWatchers();
    }

    @Override
    void onDurable() {
        if (subscribed) {
            session.send(new ToLeader.Durable(partition(), assignment.leaderEpoch(), log.durableEnd()));
            followLeader();
        }
    }

    @Override
    void onBounds() {
        if (subscribed) {
            session.send(new LogBoundsUpdate(partition(), assignment.leaderEpoch(), log.durableBounds()));
        }
    }

    @Override
    void end() {
        abandonAttempt();
        session.remove(this);
    }

    private boolean listensTo(int leaderEpoch) {
        return subscribed && leaderEpoch == assignment.leaderEpoch();
    }

    private List<RecordBatch> verified(ToFollower.Batches message) {
        List<RecordBatch> batches = RecordBatch.split(message.bytes());
        long offset = state.endOffset();
        int epoch = state.lastEpoch();
        for (int i = 0; i < batches.size(); i++) {
            RecordBatch batch = batches.get(i);
            // The leader has compacted away what this log ends with, and more.
            boolean spansEnd = batch.isGap() && batch.baseOffset() < offset && offset < batch.endOffset();
            if (!batch.hasCurrentFormat()
                    || (batch.baseOffset() != offset && !spansEnd)
                    || batch.endOffset() <= offset
                    || batch.leaderEpoch() < epoch
                    || batch.leaderEpoch() > assignment.leaderEpoch()
                    || !batch.checksumMatches()) {
                throw new MalformedException("the batch for offset " + offset + " of " + log.name() + " is damaged");
            }
            if (spansEnd) {
                batches.set(i, BatchRewriter.gap(offset, batch.endOffset(), batch.leaderEpoch()));
            }
            offset = batch.endOffset();
            epoch = batch.leaderEpoch();
        }
        return batches;
    }

    private void followLeader() {
        // A follower with a full disk is sent no batches, and so no high watermark, but must still get to delete.
        long committedHere = Math.min(Math.max(leaderHighWatermark, leaderBounds.startOffset()), log.durableEnd());
        if (committedHere > state.highWatermark()) {
            log.advanceHighWatermark(committedHere);
            notifyWatchers();
        }
        log.advanceLogStartOffset(
                Math.min(leaderBounds.startOffset(), state.highWatermark()), leaderBounds.purgeFloor());
    }

    /**
     * Truncates to where both logs could still agree. That is decided by epochs alone: this replica's own high
     * watermark may be older than records it has acknowledged. If it never saw the leader's epoch, the next round goes
     * further.
     */
    private void truncate(EpochEnd leaders, int leadersNextEpoch) {
        int mine = abandonAttempt();
        long offset = Math.min(leaders.endOffset(), state.endOf(leaders.epoch()).endOffset());
        if (offset >= state.endOffset()) {
            throw new MalformedException("the logs of " + log.name() + " are said to diverge past their end");
        }
        // Only an unclean election excuses the loss of committed records, and only once. An ISR member that is not
        // flagged as lost has already had its log compared with a leader's since that election, even if no record
        // of the new epoch shows it. The exception is a log that diverges just where the election's epoch begins,
        // which must have been restored from an older copy.
        boolean hasMatchedSinceElection = assignment.isr().contains(nodeId)
                && !assignment.flags().lost().contains(nodeId)
                && leadersNextEpoch != assignment.uncleanEpoch();
        if (offset < state.highWatermark()
                && state.lastEpoch() < assignment.uncleanEpoch()
                && !hasMatchedSinceElection) {
            LOG.warn(
                    "Giving up the committed records of {} from offset {} to {}, which an unclean election has lost, and copying it anew",
                    log.name(),
                    offset,
                    state.highWatermark());
            // Truncating would not do, as compaction may have let the lost records supersede earlier ones.
            log.reset(Stored.Log.getDefaultInstance());
            subscribe();
            return;
        }
        if (offset < state.highWatermark()) {
            refuseLeader(offset);
            subscribeLater(mine);
            return;
        }
        log.planTruncation(
                offset,
                truncation -> {
                    if (attempt == mine) {
                        session.logTruncation(
                                "Cutting %s back from offset %d to %d: the new leader, node %d, does not have those records"
                                        .formatted(
                                                log.name(),
                                                state.endOffset(),
                                                truncation.endOffset(),
                                                assignment.leader()));
                        log.truncate(truncation);
                        subscribe();
                    }
                },
                unreadable -> subscribeLater(mine));
    }

    private void refuseLeader(long offset) {
        if (!hasRefusedLeader) {
            hasRefusedLeader = true;
            LOG.error(
                    "Not following node {} for {}: it lacks committed records from offset {} on, which are kept here",
                    assignment.leader(),
                    log.name(),
                    offset);
        }
        session.report(assignment.report(ReplicaReport.Kind.LEADER_LACKS_RECORDS, state));
    }

    private void subscribeLater(int failedAttempt) {
        session.schedule(
                () -> {
                    if (attempt == failedAttempt) {
                        subscribe();
                    }
                },
                RETRY_MILLIS);
    }

    /**
     * A log that was being built from an old copy may wait for a transaction marker that the other replicas have
     * dropped. It reports no purge floor, so that the leader treats it as an old copy too.
     */
    private LogBounds reportedBounds() {
        LogBounds bounds = log.durableBounds();
        return state.openTransactions().stream().anyMatch(open -> open.firstOffset() < bounds.purgeFloor())
                ? new LogBounds(bounds.startOffset(), bounds.cleanedOffset(), 0)
                : bounds;
    }
}
