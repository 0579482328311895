package io.tideline.log.producers;

import io.tideline.log.format.Stored.ProducerBatch;
import io.tideline.log.segment.ReplicaFolder;
import io.tideline.protocol.record.RecordBatch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The batches from which a log's producers derive, as they were at one moment. For any one thread, and it may block.
 */
public final class RememberedBatches {
    private static final int CACHED_PRODUCERS = 1_000;

    private final Set<Long> inMemory;
    private final ProducerReader reader;
    private final Map<Long, List<ProducerBatch>> cache = new HashMap<>();
    private boolean unreadable;

    public RememberedBatches(Producers producers, ReplicaFolder folder) {
        this.inMemory = producers
                .inMemory()
                .flatMap(producer -> producer.getBatchesList().stream())
                .map(ProducerBatch::getBaseOffset)
                .collect(Collectors.toSet());
        this.reader = new ProducerReader(folder, producers.files());
    }

    /** True in case of doubt, as when a file has been merged away meanwhile. */
    public boolean contains(RecordBatch batch) {
        if (inMemory.contains(batch.baseOffset())) {
            return true;
        }
        return ProducerReader.mayHold(reader.files(), batch.producerId()) && (unreadable || isFiled(batch));
    }

    private boolean isFiled(RecordBatch batch) {
        List<ProducerBatch> history = cache.get(batch.producerId());
        if (history == null) {
            try {
                history = reader.historyOf(batch.producerId());
            } catch (UnreadableProducerFile leftToTheNextPass) {
                unreadable = true;
                return true;
            }
            if (cache.size() == CACHED_PRODUCERS) {
                cache.clear();
            }
            cache.put(batch.producerId(), history);
        }
        return history.stream().anyMatch(filed -> filed.getBaseOffset() == batch.baseOffset());
    }
}
