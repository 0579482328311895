package io.tideline.log.state;

import io.tideline.protocol.record.RecordBatch;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The aborted transactions in one log, by which their batches can be told. Those that a producer aborts in a row share
 * an entry, so an application that fails on one record for ever takes no more memory than one that failed once.
 */
public final class Aborts {
    /** Each producer's, by their ends. */
    private final Map<Long, NavigableMap<Long, Span>> byProducer = new HashMap<>();

    /** The producers whose latest transaction was aborted. */
    private final Set<Long> failing = new HashSet<>();

    private int size;

    /** To be asked only of batches below the stable offset. */
    public boolean covers(RecordBatch batch) {
        NavigableMap<Long, Span> spans =
                batch.isTransactional() && !batch.isControl() ? byProducer.get(batch.producerId()) : null;
        Map.Entry<Long, Span> next = spans == null ? null : spans.higherEntry(batch.baseOffset());
        return next != null && next.getValue().firstOffset() < batch.endOffset();
    }

    public int size() {
        return size;
    }

    /** For another thread. */
    public Aborts copy() {
        Aborts copy = new Aborts();
        all().forEach(copy::put);
        return copy;
    }

    void onEnded(Span span, boolean aborted) {
        if (!aborted) {
            failing.remove(span.producerId());
        } else if (failing.add(span.producerId())) {
            put(span);
        } else {
            Span earlier = Objects.requireNonNull(byProducer.get(span.producerId()))
                    .pollLastEntry()
                    .getValue();
            size--;
            put(span.between(earlier.firstOffset(), span.endOffset()));
        }
    }

    void put(Span span) {
        byProducer.computeIfAbsent(span.producerId(), any -> new TreeMap<>()).put(span.endOffset(), span);
        size++;
    }

    void forgetBelow(long offset) {
        for (NavigableMap<Long, Span> spans : byProducer.values()) {
            Map<Long, Span> gone = spans.headMap(offset, true);
            size -= gone.size();
            gone.clear();
        }
        byProducer.values().removeIf(Map::isEmpty);
        failing.retainAll(byProducer.keySet());
    }

    Stream<Span> all() {
        return byProducer.values().stream().flatMap(spans -> spans.values().stream());
    }
}
