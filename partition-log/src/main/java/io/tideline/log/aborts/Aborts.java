package io.tideline.log.aborts;

import io.tideline.protocol.record.RecordBatch;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A set of aborted transactions, indexed to tell whether a batch belongs to one. */
final class Aborts {
    /** Each producer's, by their ends. */
    private final Map<Long, NavigableMap<Long, AbortedTransaction>> byProducer = new HashMap<>();

    Aborts(Collection<AbortedTransaction> aborts) {
        aborts.forEach(this::add);
    }

    boolean covers(RecordBatch batch) {
        NavigableMap<Long, AbortedTransaction> own = byProducer.get(batch.producerId());
        Map.Entry<Long, AbortedTransaction> next = own == null ? null : own.higherEntry(batch.baseOffset());
        return next != null && next.getValue().firstOffset() < batch.endOffset();
    }

    boolean isEmpty() {
        return byProducer.isEmpty();
    }

    void add(AbortedTransaction abort) {
        byProducer.computeIfAbsent(abort.producerId(), any -> new TreeMap<>()).put(abort.endOffset(), abort);
    }

    void remove(AbortedTransaction abort) {
        byProducer.computeIfPresent(abort.producerId(), (producer, own) -> {
            own.remove(abort.endOffset());
            return own.isEmpty() ? null : own;
        });
    }

    Stream<AbortedTransaction> all() {
        return byProducer.values().stream().flatMap(own -> own.values().stream());
    }

    /** Whether the batch can have been aborted. */
    static boolean isTransactionalData(RecordBatch batch) {
        return batch.isTransactional() && !batch.isControl();
    }
}
