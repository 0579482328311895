package io.tideline.log.store;

import io.tideline.log.disk.Blocks;
import java.nio.ByteBuffer;

/**
 * The sizes that bound a store.
 *
 * @param journalBytes a multiple of 4 KiB, used when the journal is first written. Recovery replays at most this much,
 *     and no batch may be larger than two fifths of it.
 * @param tailBytes the memory for recent batches, past which appends should wait
 * @param segmentWriteBytes how much one replica gathers before it is written to its segment without other cause
 * @param reserveBytes the space kept back for a full disk, which must take all that the tail cache holds
 * @param tailHeapBytes the heap for what describes the recent batches, which bounds how many there are
 * @param producerBytes the heap for the idempotent producers of all logs, past which the least recently used move to
 *     disk
 */
public record StoreConfig(
        long journalBytes,
        long tailBytes,
        int segmentWriteBytes,
        long reserveBytes,
        long tailHeapBytes,
        long producerBytes) {
    public static final StoreConfig DEFAULT =
            new StoreConfig(256 << 20, 64 << 20, 1 << 20, 128 << 20, 32 << 20, 32 << 20);

    public StoreConfig withHeap(long forTail, long forProducers) {
        return new StoreConfig(journalBytes, tailBytes, segmentWriteBytes, reserveBytes, forTail, forProducers);
    }

    /** Holds a full segment write together with the partial block before it and the batch that filled it. */
    ByteBuffer newStaging() {
        return Blocks.allocate(2 * segmentWriteBytes);
    }
}
