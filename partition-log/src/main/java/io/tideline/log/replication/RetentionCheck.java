package io.tideline.log.replication;

import io.tideline.log.cleaning.Retention;
import io.tideline.log.state.LogView;
import io.tideline.log.store.ReplicaLog;
import org.jspecify.annotations.Nullable;

/** Works out the log start offset that retention calls for, during one leader epoch. */
final class RetentionCheck {
    /** The records below an offset were there when the node had run for so long. */
    private record Observation(long endOffset, long uptimeMillis) {}

    private final ReplicaLog log;
    private final RetentionReport report;
    private @Nullable Observation ofFutureWrites;

    RetentionCheck(ReplicaLog log, RetentionReport report) {
        this.log = log;
        this.report = report;
    }

    /** Returns the new start, which is at most {@code limit}, and reports what the caller is to delete. */
    long startOf(Retention retention, long limit, long nowMillis, long uptimeMillis) {
        LogView state = log.state();
        long byAge = Math.max(
                retention.startByAge(state, limit, nowMillis),
                startPastFutureWrites(retention, limit, nowMillis, uptimeMillis));
        long bySize = retention.startBySize(state, limit);
        report.add(log, state.startOffset(), byAge, RetentionReport.Cause.AGE);
        report.add(log, byAge, bySize, RetentionReport.Cause.SIZE);
        return Math.max(byAge, bySize);
    }

    /**
     * A write time in the future says nothing of its age, and either clock may be the wrong one. Such records are due
     * once this leader has itself held them for the whole retention.
     */
    private long startPastFutureWrites(Retention retention, long limit, long nowMillis, long uptimeMillis) {
        LogView state = log.state();
        if (ofFutureWrites == null || ofFutureWrites.endOffset() <= state.startOffset()) {
            boolean isDatedInFuture = state.writtenMillisAt(state.startOffset()).orElse(nowMillis) > nowMillis;
            ofFutureWrites = isDatedInFuture ? new Observation(state.endOffset(), uptimeMillis) : null;
        }
        Observation observation = ofFutureWrites;
        if (observation == null || uptimeMillis - observation.uptimeMillis() <= retention.millis()) {
            return state.startOffset();
        }
        ofFutureWrites = null;
        return Retention.startAfter(state, Math.min(limit, observation.endOffset()), any -> true);
    }
}
