package io.tideline.log.shard;

import io.tideline.log.replication.Leader;
import io.tideline.log.state.EpochEnd;
import io.tideline.log.store.ReplicaLog;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.TimestampedOffset;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A question about one of a partition's offsets.
 *
 * @param timestamp only for {@link Kind#AT_TIME}
 * @param onlyCommitted whether the partition ends at the last stable offset, and not at the high watermark
 */
public record OffsetQuery(Kind kind, long timestamp, boolean onlyCommitted) {
    public enum Kind {
        EARLIEST,
        LATEST,
        MAX_TIMESTAMP,
        AT_TIME
    }

    /** With neither an error nor an offset, no record matches. */
    public record Result(ErrorCode error, Optional<TimestampedOffset> found) {}

    void run(Leader leader, ReadFailures readFailures, Consumer<Result> then) {
        ReplicaLog log = leader.log();
        Consumer<Optional<TimestampedOffset>> onFound =
                found -> then.accept(new Result(ErrorCode.NONE, found.filter(record -> record.offset() < endOf(log))));
        Consumer<IOException> onFailure =
                failure -> then.accept(new Result(readFailures.report(log.name(), failure), Optional.empty()));
        if (kind == Kind.EARLIEST) {
            long start = log.state().startOffset();
            int epoch = log.state().epochAt(start);
            then.accept(untimed(start, epoch == EpochEnd.NO_EPOCH ? leader.epoch() : epoch));
        } else if (!leader.knowsEnd()) {
            then.accept(new Result(ErrorCode.OFFSET_NOT_AVAILABLE, Optional.empty()));
        } else if (kind == Kind.LATEST) {
            then.accept(untimed(endOf(log), leader.epoch()));
        } else if (kind == Kind.MAX_TIMESTAMP) {
            log.findLatestByTime(onFound, onFailure);
        } else {
            log.findByTime(timestamp, onFound, onFailure);
        }
    }

    private long endOf(ReplicaLog log) {
        return onlyCommitted ? log.state().lastStableOffset() : log.state().highWatermark();
    }

    private static Result untimed(long offset, int leaderEpoch) {
        return new Result(
                ErrorCode.NONE, Optional.of(new TimestampedOffset(RecordBatch.NO_TIMESTAMP, offset, leaderEpoch)));
    }
}
