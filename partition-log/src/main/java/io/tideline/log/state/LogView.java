package io.tideline.log.state;

import io.tideline.protocol.record.RecordBatch;
import java.util.function.LongToIntFunction;

/** The questions that a {@link LogState} answers, for those who must not change it. */
public interface LogView {
    long startOffset();

    /** The offset that the next record will get. */
    long endOffset();

    /** Every record below this is committed. On a follower, or after a crash, the true one may be further on. */
    long highWatermark();

    /** The leader epoch of the last record, or {@link EpochEnd#NO_EPOCH}. */
    int lastEpoch();

    /** The leader epoch of the last record at or before {@code offset}, or {@link EpochEnd#NO_EPOCH}. */
    int epochAt(long offset);

    /**
     * The greatest epoch in this log that is not above {@code epoch}, and where it ends. If there is none, that is
     * {@link EpochEnd#NO_EPOCH}, which ends where the first epoch begins.
     */
    EpochEnd endOf(int epoch);

    /** {@link #epochAt} as it is now, for any thread. */
    LongToIntFunction epochs();

    boolean knowsProducer(long producerId);

    SequenceCheck checkSequence(RecordBatch batch);
}
