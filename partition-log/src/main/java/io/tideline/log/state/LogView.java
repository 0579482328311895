package io.tideline.log.state;

import io.tideline.log.format.Stored;
import io.tideline.log.producers.ActiveProducer;
import io.tideline.log.producers.SequenceCheck;
import io.tideline.log.segment.Segment;
import io.tideline.protocol.record.RecordBatch;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongToIntFunction;

/** A read-only view of a {@link LogState}. */
public interface LogView {
    /** The records below this are deleted. It may lie inside a batch. */
    long startOffset();

    /** Where the first segment begins, at or below {@link #startOffset}. */
    long firstStoredOffset();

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

    /** The segments with records below {@code endExclusive}, oldest first. */
    Collection<Segment> segmentsBelow(long endExclusive);

    /** The segment that the next batch goes to unless it starts one. It has no file while it is empty. */
    Segment lastSegment();

    /** A time by which the record at an offset had been written. Empty if its segment is gone. */
    OptionalLong writtenMillisAt(long offset);

    CompactionState cleaned();

    LogBounds bounds();

    /**
     * A log that holds no records and goes on from a committed offset of this one, knowing its epochs and producers.
     */
    Stored.Log emptiedAt(long offset);

    /**
     * The last stable offset: every transaction below this has a marker that is committed. From {@link #startOffset} to
     * {@link #highWatermark}.
     */
    long lastStableOffset();

    /** A producer's transaction, if it has one with no marker yet. */
    Optional<TransactionRange> openTransaction(long producerId);

    Collection<TransactionRange> openTransactions();

    /** Whether a producer is all in memory, as {@link #markerSerial} and {@link #knowsProducer} need it to be. */
    boolean isProducerLoaded(long producerId);

    /** Whether the log is being rebuilt, and has yet to copy some of its leader's producers. */
    boolean lacksProducers();

    /** What a damaged file has taken from the producers, until another replica gives it back or it expires. */
    Optional<Stored.LostProducers> lostProducers();

    /** The serial of a producer's last marker; 0 if none is known. */
    long markerSerial(long producerId);

    /** The producers that are in memory, and those with an open transaction. */
    List<ActiveProducer> activeProducers();

    boolean knowsProducer(long producerId);

    /** Every producer with a greater id is known, if it has written to this log. */
    long lastForgottenProducerId();

    SequenceCheck checkSequence(RecordBatch batch);
}
