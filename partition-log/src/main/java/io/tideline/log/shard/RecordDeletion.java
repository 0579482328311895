package io.tideline.log.shard;

import io.tideline.log.replication.CommitOutcome;
import io.tideline.log.replication.Leader;
import io.tideline.log.state.LogView;
import io.tideline.protocol.ErrorCode;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** One move of a partition's log start offset that a client has asked for. Owned by the shard's loop. */
public final class RecordDeletion {
    /** The start offset is -1 with an error. */
    public record Result(ErrorCode error, long startOffset) {
        static Result of(ErrorCode error) {
            return new Result(error, -1);
        }
    }

    private final Leader leader;
    private final Consumer<Result> then;
    private Runnable stopWaiting = () -> {};
    private boolean isCancelled;

    RecordDeletion(Leader leader, Consumer<Result> then) {
        this.leader = leader;
        this.then = then;
    }

    /** Returns the way to stop waiting. */
    Runnable start(OptionalLong asked) {
        LogView log = leader.log().state();
        long offset = asked.orElse(log.highWatermark());
        if (!leader.allowsDeletion()) {
            then.accept(Result.of(ErrorCode.POLICY_VIOLATION));
        } else if (!leader.knowsEnd()) {
            then.accept(Result.of(ErrorCode.NOT_LEADER_OR_FOLLOWER));
        } else if (offset < 0) {
            then.accept(Result.of(ErrorCode.OFFSET_OUT_OF_RANGE));
        } else if (offset > log.highWatermark()) {
            answerUnlessReplaced(Result.of(ErrorCode.OFFSET_OUT_OF_RANGE));
        } else {
            Result done = new Result(ErrorCode.NONE, Math.max(offset, log.startOffset()));
            stopWaiting = leader.deleteBelow(done.startOffset(), outcome -> {
                if (outcome != CommitOutcome.COMMITTED) {
                    then.accept(Result.of(ErrorCode.REQUEST_TIMED_OUT));
                } else if (asked.isEmpty()) {
                    answerUnlessReplaced(done);
                } else {
                    then.accept(done);
                }
            });
        }
        return () -> {
            isCancelled = true;
            stopWaiting.run();
        };
    }

    /** For a result that rests on this leader's high watermark, which is stale if the leader has a successor. */
    private void answerUnlessReplaced(Result result) {
        leader.confirm(leads -> {
            if (!isCancelled) {
                then.accept(leads ? result : Result.of(ErrorCode.NOT_LEADER_OR_FOLLOWER));
            }
        });
    }
}
