package io.tideline.log.shard;

import io.tideline.log.replication.Leader;
import io.tideline.log.replication.ReplicaRole;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.log.state.EpochEnd;
import io.tideline.log.state.LogView;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.PartitionId;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads one replica's committed records for one Fetch, and decides what the consumer may be told: batches, or else an error
 * or a diverging epoch, either of which settles the read. Owned by the shard's loop.
 */
public final class ReplicaReader {
    private final ReplicaRole source;
    private final boolean onlyCommitted;
    private final ShardContext context;
    private final ReadFailures readFailures;
    private final @Nullable EpochEnd diverged;
    private ErrorCode error = ErrorCode.NONE;
    private long nextOffset;

    ReplicaReader(ReplicaRole source, ReadPosition position, ShardContext context, ReadFailures readFailures) {
        this.source = source;
        this.onlyCommitted = position.onlyCommitted();
        this.context = context;
        this.readFailures = readFailures;
        this.nextOffset = position.offset();
        this.diverged = source.endOf(position.lastFetchedEpoch())
                .filter(end -> end.epoch() < position.lastFetchedEpoch() || end.endOffset() < position.offset())
                .orElse(null);
        // Between the high watermark and the log's end there is nothing to show yet, but the offset is a real one.
        if (diverged == null && (nextOffset < log().startOffset() || nextOffset > log().endOffset())) {
            error = ErrorCode.OFFSET_OUT_OF_RANGE;
        }
    }

    public PartitionId partition() {
        return source.log().name().partition();
    }

    public LogView log() {
        return source.log().state();
    }

    public long nextOffset() {
        return nextOffset;
    }

    public ErrorCode error() {
        return error;
    }

    /** Where the consumer's last leader epoch ends in this log, if it has read past that. */
    public Optional<EpochEnd> divergence() {
        return Optional.ofNullable(diverged);
    }

    /** Whether the consumer has something to act on that waiting will not change. */
    public boolean isSettled() {
        return error != ErrorCode.NONE || diverged != null;
    }

    public boolean hasUnread() {
        return !isSettled() && nextOffset < endOffset();
    }

    /** How far this consumer may read: the last stable offset or the high watermark. */
    public long endOffset() {
        return onlyCommitted ? log().lastStableOffset() : log().highWatermark();
    }

    /** Whether the replica is a leader that may send this consumer to a follower. */
    public boolean mayRedirect() {
        return source instanceof Leader
                && !isSettled()
                && context.hasController()
                && nextOffset <= log().highWatermark();
    }

    /** Whether the replica is a leader, and that follower is connected with a matching log. */
    public boolean isReplicatingTo(int follower) {
        return source instanceof Leader leader && leader.isReplicatingTo(follower);
    }

    /**
     * Whether the consumer is past the end of the leader's log, which has yet to be
     * {@linkplain #confirmPastTheEnd confirmed}.
     */
    public boolean isPastTheEnd() {
        return error == ErrorCode.OFFSET_OUT_OF_RANGE && nextOffset > log().endOffset();
    }

    /**
     * A consumer that gets {@code OFFSET_OUT_OF_RANGE} resets its position, which may be valid at a later leader. So
     * unless this leader can prove that it has no successor, the error becomes {@code NOT_LEADER_OR_FOLLOWER}.
     */
    public void confirmPastTheEnd(Runnable then) {
        ((Leader) source).confirm(leads -> {
            if (!leads) {
                error = ErrorCode.NOT_LEADER_OR_FOLLOWER;
            }
            then.run();
        });
    }

    /**
     * To be called after every wait. Notices a log start offset that has passed the consumer, and a role that has ended.
     *
     * @return whether the role has ended, so that the consumer may be told of a new leader
     */
    public boolean recheck() {
        if (error == ErrorCode.NONE && !source.servesReads()) {
            error = ErrorCode.NOT_LEADER_OR_FOLLOWER;
            return true;
        }
        if (!isSettled() && nextOffset < log().startOffset()) {
            error = errorBelowLogStart();
        }
        return false;
    }

    /** Whole batches of up to that many bytes. */
    public ReadRange nextRange(int maxBytes) {
        return new ReadRange(nextOffset, endOffset(), maxBytes, false).markingAborted(onlyCommitted);
    }

    /** One batch, whatever its size. */
    public ReadRange nextBatch() {
        return new ReadRange(nextOffset, endOffset(), 0, true).markingAborted(onlyCommitted);
    }

    public boolean isInMemory() {
        return source.log().isInMemory(nextOffset);
    }

    /** For a reader that {@link #isInMemory}. */
    public Records readMemory(ReadRange range) {
        return source.log().readMemory(range);
    }

    /** A failure settles the reader, and then {@code otherwise} runs. */
    public void readDisk(ReadRange range, Consumer<Records> then, Runnable otherwise) {
        source.log().readDisk(range, then, failure -> {
            error = readFailures.report(source.log().name(), failure);
            otherwise.run();
        });
    }

    /** Moves past records that the consumer is to be given. */
    public void take(Records records) {
        if (onlyCommitted && nextOffset < log().startOffset()) {
            // They were deleted while they were being read, and which were aborted has been forgotten.
            error = errorBelowLogStart();
        }
        skip(records);
    }

    /** Moves past records that the consumer is not to be given. */
    public void skip(Records records) {
        Invariant.check(records.endOffset() >= nextOffset, "a consumer's position went back");
        nextOffset = records.endOffset();
    }

    /**
     * To be called before an answer with no records, which tells the consumer that it has reached the partition's end.
     * A new leader may not know the end yet. One that is cut off may have a successor, and would keep the consumer here
     * until its metadata grew old.
     */
    public void checkEmptyAnswer() {
        if (source instanceof Leader leader
                && !isSettled()
                && !(leader.knowsEnd() && (context.hasController() || leader.hasAllFollowers()))) {
            // On this error every client looks the leader up and asks again, and none tells its application.
            error = ErrorCode.NOT_LEADER_OR_FOLLOWER;
        }
    }

    /** Runs the watcher whenever the high watermark moves, and when reads are no longer served. Returns the way to stop. */
    public Runnable watch(Runnable watcher) {
        ReplicaRole watched = source;
        watched.watch(watcher);
        return () -> watched.unwatch(watcher);
    }

    public void countFetched(int bytes) {
        source.log().traffic().onFetched(bytes);
    }

    private ErrorCode errorBelowLogStart() {
        return source instanceof Leader ? ErrorCode.OFFSET_OUT_OF_RANGE : ErrorCode.NOT_LEADER_OR_FOLLOWER;
    }
}
