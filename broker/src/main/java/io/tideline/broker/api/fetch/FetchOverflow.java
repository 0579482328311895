package io.tideline.broker.api.fetch;

import io.tideline.broker.listener.Exchange;
import io.tideline.broker.routing.PartitionRouter;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.log.shard.ReplicaReader;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.PartitionId;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the first batch of a Fetch where that is larger than the Fetch was allowed, once there is memory for it. Owned by
 * the shard's loop.
 */
final class FetchOverflow {
    /** Well within the time after which clients give up on a request. */
    private static final long LONGEST_WAIT_MILLIS = 5_000;

    /** A batch's size shows only once it has been read, so these reads take memory that nothing has reserved. */
    private static final int MAX_UNSIZED_READS = 2;

    private static final int MAX_KNOWN_SIZES = 1024;

    /** How the Fetch goes on. Exactly one of these runs. */
    record Continuation(Consumer<Records> withBatch, Runnable withoutPartition, Runnable withoutMemory) {}

    private record Position(PartitionId partition, long offset) {}

    private final PartitionRouter router;
    private final Shard shard;
    private final Set<BatchRead> awaitingDisk = new LinkedHashSet<>();
    private final Set<Runnable> longPollsWithRecords = new LinkedHashSet<>();

    /** The sizes of batches that had to wait for memory, so that a repeated Fetch does not read them in vain. */
    private final Map<Position, Integer> knownSizes = new LinkedHashMap<>(16, 0.75f, true);

    private int unsizedReads;
    private int awaitingMemory;

    FetchOverflow(PartitionRouter router, Shard shard) {
        this.router = router;
        this.shard = shard;
    }

    void read(PartitionRead read, Exchange<?> exchange, Continuation continuation) {
        // Deferred, or a run of empty batches would nest one call for each.
        shard.execute(new BatchRead(read, exchange, continuation)::advance);
    }

    /**
     * Tells whether a long poll may wait with the records that it has. If so, {@code endWait} runs when another Fetch
     * needs the memory, unless it has been {@linkplain #forget forgotten}.
     */
    boolean mayWaitWithRecords(Runnable endWait) {
        if (awaitingMemory > 0) {
            return false;
        }
        longPollsWithRecords.add(endWait);
        return true;
    }

    void forget(Runnable endWait) {
        longPollsWithRecords.remove(endWait);
    }

    private void endUnsizedRead() {
        unsizedReads--;
        while (unsizedReads < MAX_UNSIZED_READS && !awaitingDisk.isEmpty()) {
            BatchRead next = awaitingDisk.iterator().next();
            next.endWait(next::advance);
        }
    }

    private final class BatchRead {
        private final PartitionRead read;
        private final Exchange<?> exchange;
        private final Continuation continuation;
        private final ReplicaReader reader;
        private final Position position;
        private int reservedBytes;
        private @Nullable Runnable cancelWait;

        BatchRead(PartitionRead read, Exchange<?> exchange, Continuation continuation) {
            this.read = read;
            this.exchange = exchange;
            this.continuation = continuation;
            this.reader = read.reader();
            this.position = new Position(reader.partition(), reader.nextOffset());
        }

        /** Starts from the top after every wait, since the log may have changed. */
        void advance() {
            read.recheck(router);
            if (!read.hasUnread()) {
                continuation.withoutPartition().run();
                return;
            }
            if (!reserve(knownSizes.getOrDefault(position, 0))) {
                return;
            }
            ReadRange range = reader.nextBatch();
            if (reader.isInMemory()) {
                onRead(reader.readMemory(range));
            } else if (reservedBytes > 0) {
                readDisk(range, () -> {});
            } else if (unsizedReads < MAX_UNSIZED_READS) {
                unsizedReads++;
                readDisk(range, FetchOverflow.this::endUnsizedRead);
            } else {
                exchange.reserve(0, 0);
                awaitingDisk.add(this);
                beginWait();
            }
        }

        private void readDisk(ReadRange range, Runnable afterwards) {
            reader.readDisk(
                    range,
                    batch -> {
                        onRead(batch);
                        afterwards.run();
                    },
                    () -> {
                        continuation.withoutPartition().run();
                        afterwards.run();
                    });
        }

        private void onRead(Records batch) {
            if (reserve(batch.bytes().readableBytes())) {
                continuation.withBatch().accept(batch);
            } else {
                batch.bytes().release();
            }
        }

        /** Returns false, and begins to wait, if the memory is not available now. */
        private boolean reserve(int bytes) {
            if (bytes <= reservedBytes) {
                return true;
            }
            reservedBytes = bytes;
            if (exchange.reserveBatch(bytes, () -> shard.execute(() -> endWait(this::advance)))) {
                return true;
            }
            knownSizes.put(position, bytes);
            if (knownSizes.size() > MAX_KNOWN_SIZES) {
                knownSizes.remove(knownSizes.keySet().iterator().next());
            }
            awaitingMemory++;
            beginWait();
            List.copyOf(longPollsWithRecords).forEach(Runnable::run);
            longPollsWithRecords.clear();
            return false;
        }

        private void beginWait() {
            Runnable giveUp = () -> endWait(continuation.withoutMemory());
            cancelWait = shard.schedule(giveUp, LONGEST_WAIT_MILLIS);
            exchange.onInterrupt(() -> shard.execute(giveUp));
        }

        private void endWait(Runnable then) {
            if (cancelWait != null) {
                cancelWait.run();
                cancelWait = null;
                if (!awaitingDisk.remove(this)) {
                    awaitingMemory--;
                }
                then.run();
            }
        }
    }
}
