package io.tideline.client.internal.producer;

import io.tideline.client.TopicPartition;
import io.tideline.protocol.record.RecordBatch;
import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The batches of one partition that have not been sent yet. Senders add to the last, and the loop takes the first. A
 * batch's compression starts when it is full, or when the loop finds it due.
 */
final class PartitionBuffer {
    private final TopicPartition partition;
    private final ProducerSettings settings;
    private final Executor compressor;
    private final java.util.function.Consumer<PartitionBuffer> wake;
    private final ArrayDeque<ProducerBatch> batches = new ArrayDeque<>();
    private int batchBytes;

    /** {@code wake} is told when there is a first batch, and when that is full. */
    PartitionBuffer(
            TopicPartition partition,
            ProducerSettings settings,
            Executor compressor,
            java.util.function.Consumer<PartitionBuffer> wake) {
        this.partition = partition;
        this.settings = settings;
        this.compressor = compressor;
        this.wake = wake;
        this.batchBytes = settings.batchBytes();
    }

    TopicPartition partition() {
        return partition;
    }

    /** {@code enteredNanos} is asked only if the record begins a batch, since the clock costs as much as the record. */
    synchronized void add(SerializedRecord record, LongSupplier enteredNanos) {
        ProducerBatch last = batches.peekLast();
        if (last != null && last.isOpen()) {
            if (last.plainBytes() + record.maxSizeInBytes() <= batchBytes) {
                last.add(record);
                return;
            }
            compress(last);
        }
        // After a full one the next will probably fill too. Others start small, as there may be thousands.
        int expectedBytes = Math.max(
                RecordBatch.HEADER_BYTES + record.maxSizeInBytes(),
                last == null ? 0 : Math.min(batchBytes, 2 * last.plainBytes()));
        ProducerBatch fresh = new ProducerBatch(settings.compression(), expectedBytes, enteredNanos.getAsLong());
        fresh.add(record);
        batches.add(fresh);
        if (batches.size() <= 2) {
            wake.accept(this);
        }
    }

    synchronized boolean isEmpty() {
        return batches.isEmpty();
    }

    /** How long the first batch has yet to linger. {@link Long#MAX_VALUE} if there is none. */
    synchronized long nanosUntilDue(long nowNanos) {
        ProducerBatch first = batches.peekFirst();
        if (first == null) {
            return Long.MAX_VALUE;
        }
        return batches.size() > 1 || !first.isOpen() || first.plainBytes() >= batchBytes
                ? 0
                : Math.max(0, first.createdNanos() + settings.linger().toNanos() - nowNanos);
    }

    synchronized boolean firstIs(Predicate<ProducerBatch> test) {
        return !batches.isEmpty() && test.test(batches.getFirst());
    }

    synchronized void compressFirst() {
        compress(batches.getFirst());
    }

    /** For one of its batches that is under its lock, or has left it. */
    void compress(ProducerBatch batch) {
        batch.compressOn(compressor);
    }

    synchronized @Nullable ProducerBatch takeFirstIf(Predicate<ProducerBatch> test) {
        return firstIs(test) ? batches.removeFirst() : null;
    }

    synchronized long firstCreatedNanos(long ifEmpty) {
        return batches.isEmpty() ? ifEmpty : batches.getFirst().createdNanos();
    }

    synchronized @Nullable ProducerBatch last() {
        return batches.peekLast();
    }

    /** Once the topic has refused a batch for its size, later ones stay below it. */
    synchronized void limitBatchesTo(int bytes) {
        batchBytes = Math.min(batchBytes, bytes);
    }
}
