package io.tideline.log.producers;

import io.tideline.log.format.Stored.LostProducers;
import io.tideline.log.format.Stored.ProducerBatch;
import io.tideline.log.format.Stored.ProducerFile;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.record.RecordBatch;
import java.util.List;

/** The rules for the batches that a log no longer knows, as their file was damaged and their records are deleted. */
public final class ProducerLoss {
    private ProducerLoss() {}

    /** Whether two losses may have a batch in common. */
    public static boolean overlap(LostProducers one, LostProducers other) {
        return one.getFirstId() <= other.getLastId()
                && other.getFirstId() <= one.getLastId()
                && one.getFirstOffset() < other.getEndOffset()
                && other.getFirstOffset() < one.getEndOffset();
    }

    /** What a file had below an offset. */
    static LostProducers of(ProducerFile file, long endOffset) {
        return LostProducers.newBuilder()
                .setFirstId(file.getFirstId())
                .setLastId(file.getLastId())
                .setFirstOffset(file.getFirstOffset())
                .setEndOffset(endOffset)
                .setWrittenMillis(file.getWrittenMillis())
                .setMaxTimestamp(file.hasMaxTimestamp() ? file.getMaxTimestamp() : Long.MAX_VALUE)
                .build();
    }

    static LostProducers union(LostProducers one, LostProducers other) {
        return LostProducers.newBuilder()
                .setFirstId(Math.min(one.getFirstId(), other.getFirstId()))
                .setLastId(Math.max(one.getLastId(), other.getLastId()))
                .setFirstOffset(Math.min(one.getFirstOffset(), other.getFirstOffset()))
                .setEndOffset(Math.max(one.getEndOffset(), other.getEndOffset()))
                .setWrittenMillis(Math.max(one.getWrittenMillis(), other.getWrittenMillis()))
                .setMaxTimestamp(Math.max(one.getMaxTimestamp(), other.getMaxTimestamp()))
                .setAccepted(one.getAccepted() && other.getAccepted())
                .build();
    }

    static boolean mayHold(LostProducers lost, long id) {
        return lost.getFirstId() <= id && id <= lost.getLastId();
    }

    /** Amends the verdict that a history gives on a batch, for what that history may lack. */
    static SequenceCheck amend(
            SequenceCheck verdict, LostProducers lost, List<ProducerBatch> history, RecordBatch batch) {
        if (!mayHold(lost, batch.producerId())
                || batch.isControl()
                || !ProducerHistory.records(batch)
                || verdict instanceof SequenceCheck.Duplicate
                || (!history.isEmpty() && isSettledBy(ProducerHistory.last(history), lost, batch))) {
            return verdict;
        }
        // A retry keeps its timestamps, even if it has been numbered anew. The log's own stamp would hide them.
        if (batch.hasAppendTime() || batch.maxTimestamp() <= lost.getMaxTimestamp()) {
            // Producers do not send a batch again after this code, and do not take it for proof that none was written.
            return new SequenceCheck.Refused(new Refusal(
                    ErrorCode.UNKNOWN_SERVER_ERROR,
                    "This batch of producer %d may have been written before: the file that would tell was damaged, and no replica has a copy. If later batches fail too, start a new producer."
                            .formatted(batch.producerId())));
        }
        if (history.isEmpty() && batch.baseSequence() > 0) {
            // It may have overtaken another. Its producer answers with a new epoch, which is safe for a new batch.
            return new SequenceCheck.Refused(new Refusal(
                    ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER,
                    "The last sequence of producer %d was in a damaged file, so it must start again from 0."
                            .formatted(batch.producerId())));
        }
        return verdict;
    }

    /** Whether a producer's last known batch fences another, or comes after the loss and before that other. */
    private static boolean isSettledBy(ProducerBatch last, LostProducers lost, RecordBatch batch) {
        return batch.producerEpoch() < last.getProducerEpoch()
                || (last.getEndOffset() > lost.getEndOffset() && ProducerHistory.comesAfter(last, batch));
    }
}
