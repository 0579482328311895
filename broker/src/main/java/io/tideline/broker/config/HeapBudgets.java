package io.tideline.broker.config;

import io.tideline.metadata.image.Capacity;
import io.tideline.metadata.topic.TopicLimits;

/**
 * How a node divides its heap. Each table, queue and cache that can grow has a budget, so that all can be full at once.
 * The remainder is headroom for the garbage collector.
 */
public record HeapBudgets(long heapBytes) {
    /** What a node needs with no data and no clients. */
    private static final long BASE_BYTES = 32 << 20;

    private static final int PARTS = 32;

    /** The heap for a leader replica with a full partial block, and its entry in the checkpoint. */
    private static final int REPLICA_BYTES = 8 << 10;

    /** The heap for the metadata of a partition with three replicas. */
    private static final int PARTITION_BYTES = 512;

    public static HeapBudgets ofThisProcess() {
        return new HeapBudgets(Runtime.getRuntime().maxMemory());
    }

    public Capacity capacity() {
        return new Capacity((int) (parts(6) / REPLICA_BYTES), (int)
                Math.min(TopicLimits.MAX_CLUSTER_PARTITIONS, parts(1) / PARTITION_BYTES));
    }

    public long groupBytes() {
        return parts(6);
    }

    public long cleanerBytes() {
        return parts(4);
    }

    /** For the requests that are copied to the heap, which are all but Produce. */
    public long requestBytes() {
        return parts(3);
    }

    public long connectionBytes() {
        return parts(2);
    }

    /** For producer state. One more part is left for its copy in a checkpoint. */
    public long producerBytes() {
        return parts(2);
    }

    public long transactionBytes() {
        return parts(2);
    }

    /** For the descriptions of the batches in the tail cache, whose records are off the heap. */
    public long tailBytes() {
        return parts(2);
    }

    public long fetchSessionBytes() {
        return parts(1);
    }

    /** For the topic and group series of one scrape. That is short-lived, and comes out of the collector's headroom. */
    public long scrapeBytes() {
        return Math.min(24 << 20, heapBytes / 20);
    }

    private long parts(int count) {
        return Math.max(heapBytes - BASE_BYTES, heapBytes / 2) / PARTS * count;
    }
}
