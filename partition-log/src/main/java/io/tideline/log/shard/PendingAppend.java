package io.tideline.log.shard;

import io.tideline.log.replication.AppendResult;
import io.tideline.log.replication.CommitOutcome;
import io.tideline.log.replication.Leader;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.record.RecordBatch;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One batch's append, and its wait for the commit. Owned by the shard's loop. */
public final class PendingAppend {
    public static final Refusal NOT_LEADER =
            new Refusal(ErrorCode.NOT_LEADER_OR_FOLLOWER, "This node does not lead the partition.");
    private static final Refusal OVERTAKING = new Refusal(
            ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER,
            "This producer is new to the partition, so its batch with sequence 0 must come first.");

    // Only these three leave the batch's fate unknown, and no other refusal has their codes.
    private static final Refusal LEADERSHIP_ENDED = new Refusal(
            ErrorCode.REQUEST_TIMED_OUT, "The leader changed before the batch was committed; it may still be.");
    private static final Refusal TOO_FEW_IN_SYNC = new Refusal(
            ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND,
            "Too many replicas went down before the batch was committed; it may still be.");
    private static final Refusal TIMED_OUT = new Refusal(
            ErrorCode.REQUEST_TIMED_OUT, "The batch was not committed within the request's timeout; it may still be.");

    private final @Nullable Leader leader;
    private final AppendOptions options;
    private @Nullable Refusal refusal;
    private AppendResult.@Nullable Appended appended;
    private @Nullable Runnable stopWaiting;
    private boolean metHandover;
    private boolean isSettled;

    PendingAppend(
            @Nullable Leader leader,
            RecordBatch batch,
            AppendOptions options,
            ShardContext context,
            LongSupplier nowMillis) {
        this.leader = leader;
        this.options = options;
        if (leader == null) {
            refusal = NOT_LEADER;
        } else if (overtakesFirstBatch(leader, batch, context)) {
            refusal = OVERTAKING;
        } else {
            appendTo(leader, batch, nowMillis);
        }
    }

    /** Null if the batch is written and, where {@link #await} waits for that, committed. */
    public @Nullable Refusal refusal() {
        return refusal;
    }

    /** Whether the log has taken the batch, now or from an earlier attempt. */
    public boolean isWritten() {
        return appended != null;
    }

    /** Only for a batch that {@link #isWritten}, like the next two methods. */
    public long baseOffset() {
        return Objects.requireNonNull(appended).baseOffset();
    }

    public long appendTimeMillis() {
        return options.stampsAppendTime() ? Objects.requireNonNull(appended).maxTimestamp() : RecordBatch.NO_TIMESTAMP;
    }

    public long logStartOffset() {
        return Objects.requireNonNull(leader).log().state().startOffset();
    }

    /** Whether the batch arrived during a leader handover, in which case even {@code acks=1} must wait. */
    public boolean metHandover() {
        return metHandover;
    }

    /** Runs {@code then} once there is nothing more to wait for, which may be at once. */
    public void await(Runnable then) {
        if (leader != null && appended == null && metHandover) {
            // The refusal can then name the new leader, which spares the client its back-off.
            stopWaiting = leader.awaitHandover(() -> settle(then));
        } else if (leader != null && appended != null && (options.awaitsCommit() || metHandover)) {
            refusal = TIMED_OUT;
            stopWaiting = leader.awaitCommit(appended.endOffset(), outcome -> {
                refusal = refusalFor(outcome);
                settle(then);
            });
        } else {
            then.run();
        }
    }

    public boolean isAwaitingCommit() {
        return appended != null && !isSettled && stopWaiting != null;
    }

    /** Returns whether it was waiting. */
    public boolean stopWaiting() {
        if (stopWaiting == null || isSettled) {
            return false;
        }
        isSettled = true;
        stopWaiting.run();
        return true;
    }

    /**
     * A producer's first batch may have been refused, or be stuck at an earlier leader, while its second is already
     * here.
     */
    private boolean overtakesFirstBatch(Leader leader, RecordBatch batch, ShardContext context) {
        long producerId = batch.producerId();
        return batch.baseSequence() > 0
                && leader.log().state().isProducerLoaded(producerId)
                && !leader.log().state().knowsProducer(producerId)
                && (options.startsAtZero()
                        || !(leader.mayHaveForgotten(producerId)
                                || context.predatesDeletionOf(
                                        leader.log().name().topicName(), producerId)));
    }

    private void appendTo(Leader leader, RecordBatch batch, LongSupplier nowMillis) {
        if (options.stampsAppendTime()) {
            batch.stampAppendTime(nowMillis.getAsLong());
        }
        metHandover = leader.isHandingOver();
        AppendResult result = leader.append(batch, options.awaitsCommit());
        if (result instanceof AppendResult.Appended taken) {
            appended = taken;
            leader.log().traffic().onProduced(options.sentBytes());
        } else if (result instanceof AppendResult.Refused refused) {
            refusal = refused.refusal();
        }
    }

    private void settle(Runnable then) {
        isSettled = true;
        then.run();
    }

    private static @Nullable Refusal refusalFor(CommitOutcome outcome) {
        return switch (outcome) {
            case COMMITTED -> null;
            case LEADERSHIP_ENDED -> LEADERSHIP_ENDED;
            case TOO_FEW_IN_SYNC -> TOO_FEW_IN_SYNC;
        };
    }
}
