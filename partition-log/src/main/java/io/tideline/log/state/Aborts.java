package io.tideline.log.state;

import io.tideline.protocol.record.RecordBatch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Some aborted transactions, by which their batches can be told. It never changes, so any thread may use it. */
public final class Aborts {
    private final Map<Long, NavigableMap<Long, Span>> byProducer = new HashMap<>();

    public Aborts(List<Span> spans) {
        spans.forEach(span -> byProducer
                .computeIfAbsent(span.producerId(), any -> new TreeMap<>())
                .put(span.endOffset(), span));
    }

    public boolean covers(RecordBatch batch) {
        NavigableMap<Long, Span> spans =
                batch.isTransactional() && !batch.isControl() ? byProducer.get(batch.producerId()) : null;
        Map.Entry<Long, Span> next = spans == null ? null : spans.higherEntry(batch.baseOffset());
        return next != null && next.getValue().firstOffset() < batch.endOffset();
    }
}
