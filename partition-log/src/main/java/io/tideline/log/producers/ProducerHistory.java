package io.tideline.log.producers;

import io.tideline.log.format.Stored.ProducerBatch;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.record.Marker;
import io.tideline.protocol.record.RecordBatch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The rules for one producer's latest batches in a log, oldest first. A history may be stored in pieces, none of which
 * knows of the others, so that a follower appends without reading the disk. Pieces can be merged in any order, and may
 * overlap.
 */
final class ProducerHistory {
    static final SequenceCheck IN_ORDER = new SequenceCheck.InOrder();

    /** Clients keep at most this many batches in flight to a partition, so no older one is ever retried. */
    private static final int RETRIABLE_BATCHES = 5;

    /** Bounds a producer that ignores that limit while the high watermark is held back. */
    private static final int MAX_BATCHES = 100;

    private static final int NO_SEQUENCE = -1;

    private ProducerHistory() {}

    /** False for a batch with no producer, and for the offsets that a coordinator writes in a producer's name. */
    static boolean records(RecordBatch batch) {
        return batch.producerId() >= 0 && (batch.baseSequence() >= 0 || batch.isControl());
    }

    /** A batch as if it were its producer's first. */
    static ProducerBatch entryFor(RecordBatch batch, long writtenMillis) {
        return ProducerBatch.newBuilder()
                .setProducerEpoch(batch.producerEpoch())
                .setFirstSequence(batch.baseSequence())
                .setLastSequence(batch.isControl() ? NO_SEQUENCE : batch.lastSequence())
                .setMarkerSerial(batch.isControl() ? Marker.of(batch).serial() : 0)
                .setBaseOffset(batch.baseOffset())
                .setEndOffset(batch.endOffset())
                .setMaxTimestamp(batch.maxTimestamp())
                .setWrittenMillis(writtenMillis)
                .build();
    }

    static ProducerBatch last(List<ProducerBatch> history) {
        return history.get(history.size() - 1);
    }

    /**
     * Only what lies above the high watermark can be truncated. Keeping those batches on top of the last five below it
     * lets the history rewind with the log, without reading the log.
     */
    static void append(List<ProducerBatch> history, ProducerBatch next, long highWatermark) {
        history.add(history.isEmpty() ? next : following(last(history), next));
        while (history.size() > MAX_BATCHES
                || (history.size() > RETRIABLE_BATCHES
                        && history.get(RETRIABLE_BATCHES).getEndOffset() <= highWatermark)) {
            history.remove(0);
        }
    }

    static List<ProducerBatch> merge(List<ProducerBatch> one, List<ProducerBatch> other, long highWatermark) {
        List<ProducerBatch> all = new ArrayList<>(one);
        all.addAll(other);
        all.sort(Comparator.comparingLong(ProducerBatch::getBaseOffset));
        List<ProducerBatch> merged = new ArrayList<>();
        for (ProducerBatch batch : all) {
            if (!merged.isEmpty() && last(merged).getBaseOffset() == batch.getBaseOffset()) {
                merged.set(merged.size() - 1, following(last(merged), batch));
            } else {
                append(merged, batch, highWatermark);
            }
        }
        return merged;
    }

    /** The history must be complete and not empty. */
    static SequenceCheck check(List<ProducerBatch> history, RecordBatch batch) {
        ProducerBatch last = last(history);
        if (batch.isControl()) {
            // A marker is accepted whatever its epoch, or the transaction would hang. A repeated marker is reported at
            // the last batch's offsets, since the original is committed when that is.
            Marker marker = Marker.of(batch);
            return marker.serial() <= last.getMarkerSerial() && marker.coordinatorEpoch() != Marker.NO_COORDINATOR
                    ? duplicateOf(last)
                    : IN_ORDER;
        }
        if (batch.producerEpoch() < last.getProducerEpoch()) {
            return new SequenceCheck.Refused(new Refusal(
                    ErrorCode.INVALID_PRODUCER_EPOCH,
                    "Producer %d sent epoch %d, but has already written with epoch %d."
                            .formatted(batch.producerId(), batch.producerEpoch(), last.getProducerEpoch())));
        }
        if (!records(batch)) {
            return IN_ORDER;
        }
        for (ProducerBatch earlier : history.subList(Math.max(0, history.size() - RETRIABLE_BATCHES), history.size())) {
            if (earlier.getProducerEpoch() == batch.producerEpoch()
                    && earlier.getFirstSequence() == batch.baseSequence()
                    && earlier.getLastSequence() == batch.lastSequence()) {
                return duplicateOf(earlier);
            }
        }
        int expected =
                batch.producerEpoch() > last.getProducerEpoch() ? 0 : (last.getLastSequence() + 1) & Integer.MAX_VALUE;
        if (batch.baseSequence() != expected) {
            return new SequenceCheck.Refused(new Refusal(
                    ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER,
                    "Producer %d sent sequence %d, but its next is %d."
                            .formatted(batch.producerId(), batch.baseSequence(), expected)));
        }
        return IN_ORDER;
    }

    /** Whether a batch is later in its producer's order than another, next or not. */
    static boolean comesAfter(ProducerBatch earlier, RecordBatch batch) {
        return batch.producerEpoch() == earlier.getProducerEpoch()
                ? laterOf(earlier.getLastSequence(), batch.baseSequence()) != earlier.getLastSequence()
                : batch.producerEpoch() > earlier.getProducerEpoch();
    }

    private static SequenceCheck duplicateOf(ProducerBatch batch) {
        return new SequenceCheck.Duplicate(batch.getBaseOffset(), batch.getEndOffset(), batch.getMaxTimestamp());
    }

    /**
     * Carries forward what an earlier batch knows. A marker takes no sequence, and one with a new epoch has the next
     * batch start at 0.
     */
    private static ProducerBatch following(ProducerBatch earlier, ProducerBatch batch) {
        int lastSequence = batch.getLastSequence();
        if (batch.getFirstSequence() < 0 && batch.getProducerEpoch() <= earlier.getProducerEpoch()) {
            lastSequence = batch.getProducerEpoch() < earlier.getProducerEpoch()
                    ? earlier.getLastSequence()
                    : laterOf(earlier.getLastSequence(), lastSequence);
        }
        if (lastSequence == batch.getLastSequence()
                && earlier.getProducerEpoch() <= batch.getProducerEpoch()
                && earlier.getMarkerSerial() <= batch.getMarkerSerial()) {
            return batch;
        }
        return batch.toBuilder()
                .setProducerEpoch(Math.max(earlier.getProducerEpoch(), batch.getProducerEpoch()))
                .setMarkerSerial(Math.max(earlier.getMarkerSerial(), batch.getMarkerSerial()))
                .setLastSequence(lastSequence)
                .build();
    }

    /** Sequences wrap around to 0. */
    private static int laterOf(int one, int other) {
        if (one == NO_SEQUENCE || other == NO_SEQUENCE) {
            return Math.max(one, other);
        }
        return ((other - one) & Integer.MAX_VALUE) <= Integer.MAX_VALUE / 2 ? other : one;
    }
}
