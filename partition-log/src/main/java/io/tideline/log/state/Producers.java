package io.tideline.log.state;

import io.tideline.log.format.Stored;
import io.tideline.log.format.Stored.ProducerBatch;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.record.RecordBatch;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The latest batches of each idempotent producer. Only what lies above the high watermark can be truncated, so keeping
 * those batches on top of the last five below it lets the state rewind with the log, without reading the log.
 */
final class Producers {
    /** Clients keep at most this many batches in flight to a partition, so no older one is ever retried. */
    private static final int RETRIABLE_BATCHES = 5;

    /** Bounds a producer that ignores that limit while the high watermark is held back. */
    private static final int MAX_BATCHES = 100;

    /** Past this many, the one that has been quiet longest is forgotten, and may start again at any sequence. */
    static final int MAX_PRODUCERS = 10_000;

    private static final SequenceCheck IN_ORDER = new SequenceCheck.InOrder();

    /** The least recently active producer first; each one's oldest batch first. */
    private final Map<Long, List<ProducerBatch>> batches = new LinkedHashMap<>();

    Producers(List<Stored.Producer> stored) {
        stored.forEach(producer -> batches.put(producer.getId(), new ArrayList<>(producer.getBatchesList())));
    }

    boolean knows(long producerId) {
        return batches.containsKey(producerId);
    }

    SequenceCheck check(RecordBatch batch) {
        List<ProducerBatch> written = batches.get(batch.producerId());
        if (written == null) {
            return IN_ORDER;
        }
        ProducerBatch last = written.get(written.size() - 1);
        if (batch.producerEpoch() < last.getProducerEpoch()) {
            return new SequenceCheck.Refused(new Refusal(
                    ErrorCode.INVALID_PRODUCER_EPOCH,
                    "Producer %d sent epoch %d, but has already written with epoch %d."
                            .formatted(batch.producerId(), batch.producerEpoch(), last.getProducerEpoch())));
        }
        for (ProducerBatch earlier : written.subList(Math.max(0, written.size() - RETRIABLE_BATCHES), written.size())) {
            if (earlier.getProducerEpoch() == batch.producerEpoch()
                    && earlier.getFirstSequence() == batch.baseSequence()
                    && earlier.getLastSequence() == batch.lastSequence()) {
                return new SequenceCheck.Duplicate(
                        earlier.getBaseOffset(), earlier.getEndOffset(), earlier.getMaxTimestamp());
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

    void append(RecordBatch batch, long highWatermark) {
        if (batch.producerId() < 0) {
            return;
        }
        List<ProducerBatch> written = batches.remove(batch.producerId());
        if (written == null) {
            written = new ArrayList<>();
        }
        batches.put(batch.producerId(), written);
        written.add(ProducerBatch.newBuilder()
                .setProducerEpoch(batch.producerEpoch())
                .setFirstSequence(batch.baseSequence())
                .setLastSequence(batch.lastSequence())
                .setBaseOffset(batch.baseOffset())
                .setEndOffset(batch.endOffset())
                .setMaxTimestamp(batch.maxTimestamp())
                .build());
        while (written.size() > MAX_BATCHES
                || (written.size() > RETRIABLE_BATCHES
                        && written.get(RETRIABLE_BATCHES).getEndOffset() <= highWatermark)) {
            written.remove(0);
        }
        if (batches.size() > MAX_PRODUCERS) {
            batches.remove(batches.keySet().iterator().next());
        }
    }

    Set<Long> baseOffsets() {
        return batches.values().stream()
                .flatMap(List::stream)
                .map(ProducerBatch::getBaseOffset)
                .collect(Collectors.toSet());
    }

    void truncate(long endOffset) {
        batches.values().forEach(written -> written.removeIf(batch -> batch.getBaseOffset() >= endOffset));
        batches.values().removeIf(List::isEmpty);
    }

    List<Stored.Producer> toStored() {
        return batches.entrySet().stream()
                .map(entry -> Stored.Producer.newBuilder()
                        .setId(entry.getKey())
                        .addAllBatches(entry.getValue())
                        .build())
                .toList();
    }
}
