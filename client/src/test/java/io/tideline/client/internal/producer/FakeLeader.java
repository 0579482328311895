package io.tideline.client.internal.producer;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.client.internal.ClientErrors;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.record.RecordBatch;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One partition's log with a broker's rules for sequences, which like a real one takes any from a producer it does not know. */
final class FakeLeader {
    private record Kept(int firstSequence, int nextSequence, long offset) {}

    final List<Integer> log = new ArrayList<>();
    int maxBatchBytes = Integer.MAX_VALUE;
    Set<Integer> badRecords = Set.of();
    int refusedBatches;
    private final Map<Long, Short> epochs = new HashMap<>();
    private final Map<Long, ArrayDeque<Kept>> lastFive = new HashMap<>();

    ProduceAttempt append(RecordBatch batch) {
        assertThat(batch.checksumMatches()).isTrue();
        if (batch.sizeInBytes() > maxBatchBytes) {
            return refusal(ErrorCode.MESSAGE_TOO_LARGE);
        }
        int bad = (int) batch.records().stream()
                .filter(record ->
                        badRecords.contains(ByteBuffer.wrap(record.value()).getInt()))
                .count();
        if (bad > 0) {
            refusedBatches++;
            return new ProduceAttempt.Failed(
                    ClientErrors.refusalOf(ErrorCode.INVALID_TIMESTAMP.code(), null, "write"), true, bad);
        }
        long id = batch.producerId();
        if (id >= 0) {
            ArrayDeque<Kept> kept = lastFive.computeIfAbsent(id, any -> new ArrayDeque<>());
            if (!kept.isEmpty()) {
                int age = Short.compare(batch.producerEpoch(), epochs.get(id));
                if (age < 0) {
                    return refusal(ErrorCode.INVALID_PRODUCER_EPOCH);
                }
                for (Kept earlier : kept) {
                    if (age == 0
                            && earlier.firstSequence() == batch.baseSequence()
                            && earlier.nextSequence() == batch.lastSequence() + 1) {
                        return new ProduceAttempt.Written(earlier.offset(), -1);
                    }
                }
                if (batch.baseSequence() != (age > 0 ? 0 : kept.getLast().nextSequence())) {
                    return refusal(ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER);
                }
                kept.removeIf(any -> age > 0);
            }
            epochs.put(id, batch.producerEpoch());
            kept.add(new Kept(batch.baseSequence(), batch.lastSequence() + 1, log.size()));
            if (kept.size() > 5) {
                kept.removeFirst();
            }
        }
        long offset = log.size();
        batch.forEachRecord(record -> log.add(ByteBuffer.wrap(record.value()).getInt()));
        return new ProduceAttempt.Written(offset, -1);
    }

    static ProduceAttempt refusal(ErrorCode error) {
        return new ProduceAttempt.Failed(ClientErrors.refusalOf(error.code(), null, "write"), true);
    }
}
