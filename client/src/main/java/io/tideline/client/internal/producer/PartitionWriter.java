package io.tideline.client.internal.producer;

import io.tideline.client.SendException;
import io.tideline.client.TopicPartition;
import io.tideline.client.internal.ClientCounters;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.ErrorCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gets the batches of one partition into its log, in order. After a failure it lets those under way come back, and
 * starts again with the oldest. Only the oldest can complete or fail. It owns no socket or clock. Owned by the loop.
 */
final class PartitionWriter {
    /** A leader recognises the retry of only this many of a producer's batches. */
    static final int MAX_IN_FLIGHT = 5;

    private final PartitionBuffer buffer;
    private final @Nullable Sequencer sequencer;
    private final Duration deliveryTimeout;
    private final BufferPool bufferPool;
    private final ClientCounters counters;
    private final List<ProducerBatch> unfinished = new ArrayList<>();
    private int inFlight;
    private int failures;
    private long retryNanos;
    private @Nullable Endpoint sentTo;
    private @Nullable Throwable lastFailure;

    /** Without a sequencer, nothing but sending one batch at a time keeps the order. */
    PartitionWriter(
            PartitionBuffer buffer,
            @Nullable Sequencer sequencer,
            Duration deliveryTimeout,
            BufferPool bufferPool,
            ClientCounters counters) {
        this.buffer = buffer;
        this.sequencer = sequencer;
        this.deliveryTimeout = deliveryTimeout;
        this.bufferPool = bufferPool;
        this.counters = counters;
    }

    TopicPartition partition() {
        return buffer.partition();
    }

    boolean isIdle() {
        return unfinished.isEmpty() && buffer.isEmpty();
    }

    /** Completes when all that has been added so far has ended. */
    CompletableFuture<Void> flushed() {
        ProducerBatch last = buffer.last();
        if (last == null && !unfinished.isEmpty()) {
            last = unfinished.get(unfinished.size() - 1);
        }
        return last == null ? CompletableFuture.completedFuture(null) : last.finished();
    }

    /** Keeps the cause to report if the delivery timeout expires. */
    void noteFailure(Throwable cause) {
        lastFailure = cause;
    }

    /** How long until a batch may be sent to the leader; {@link Long#MAX_VALUE} if it waits for an event. */
    long nanosUntilSendable(Endpoint leader, long nowNanos) {
        boolean sameLeader = leader.equals(sentTo);
        if (inFlight > 0) {
            boolean overlaps = sameLeader
                    && failures == 0
                    && inFlight < MAX_IN_FLIGHT
                    && sequencer != null
                    && sequencer.allowsOverlap(nowNanos);
            return overlaps && (unfinished.size() > inFlight || !buffer.isEmpty()) ? 0 : Long.MAX_VALUE;
        }
        if (isIdle() || (sequencer != null && !sequencer.prepare(unfinished))) {
            return Long.MAX_VALUE;
        }
        return failures > 0 && sameLeader ? Math.max(0, retryNanos - nowNanos) : 0;
    }

    /** How long the next batch would rather wait for more records. */
    long nanosUntilDue(long nowNanos) {
        return unfinished.size() > inFlight ? 0 : buffer.nanosUntilDue(nowNanos);
    }

    /** Whether the next batch has to go through {@link #compress} before it is sent. */
    boolean needsCompression() {
        return nextIs(ProducerBatch::needsCompression);
    }

    boolean isCompressing() {
        return nextIs(ProducerBatch::isCompressing);
    }

    /** Ends the filling of the next batch. */
    void compress() {
        buffer.compressFirst();
    }

    /**
     * Only when sendable and compressed. It throws if the codec did. Each batch from here has to come back through
     * {@link #onAttempt}, in order.
     */
    ProducerBatch send(Endpoint leader) {
        if (unfinished.size() > inFlight) {
            counters.retriedBatches.increment();
        } else {
            unfinished.add(Objects.requireNonNull(buffer.takeFirstIf(any -> true)));
        }
        ProducerBatch batch = unfinished.get(inFlight);
        batch.sealed();
        inFlight++;
        if (sequencer != null) {
            sequencer.number(batch);
        }
        batch.onSent();
        sentTo = leader;
        return batch;
    }

    void onAttempt(ProducerBatch batch, ProduceAttempt attempt, long nowNanos) {
        inFlight--;
        batch.onAttemptEnded(attempt instanceof ProduceAttempt.Failed failed && failed.certain());
        if (unfinished.isEmpty() || !unfinished.get(0).equals(batch)) {
            // It has expired, or one before it has failed. Even if it was written, a retry finds that out again.
            return;
        }
        if (attempt instanceof ProduceAttempt.Written written) {
            unfinished.remove(0);
            failures = 0;
            lastFailure = null;
            if (sequencer != null) {
                sequencer.onAcknowledged(nowNanos);
            }
            counters.sentBytes.add(batch.sealed().sizeInBytes());
            bufferPool.succeed(partition(), batch.deliveries(), written.baseOffset(), written.appendTimeMillis());
            batch.finished().complete(null);
        } else {
            onFailed(batch, (ProduceAttempt.Failed) attempt, nowNanos);
        }
    }

    void expire(long nowNanos) {
        failWhile(
                batch -> nowNanos - batch.createdNanos() >= deliveryTimeout.toNanos(),
                () -> ClientErrors.timedOut("write to " + partition(), deliveryTimeout, lastFailure));
    }

    void failAll(Throwable cause) {
        failWhile(any -> true, () -> cause);
    }

    /** When the oldest batch was begun, or now if there is none. */
    long waitingSinceNanos(long nowNanos) {
        return unfinished.isEmpty()
                ? buffer.firstCreatedNanos(nowNanos)
                : unfinished.get(0).createdNanos();
    }

    private boolean nextIs(Predicate<ProducerBatch> test) {
        return unfinished.size() > inFlight ? test.test(unfinished.get(inFlight)) : buffer.firstIs(test);
    }

    private void onFailed(ProducerBatch batch, ProduceAttempt.Failed failed, long nowNanos) {
        lastFailure = failed.cause();
        failures++;
        retryNanos = nowNanos;
        boolean renumbered = sequencer != null
                && failed.is(ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER, ErrorCode.UNKNOWN_PRODUCER_ID)
                && sequencer.onOutOfOrder(batch);
        if (renumbered || ClientErrors.isTransient(failed.cause())) {
            retryNanos += ClientLoop.pauseAfter(failures).toNanos();
        } else if (failed.is(ErrorCode.MESSAGE_TOO_LARGE, ErrorCode.RECORD_LIST_TOO_LARGE)
                && batch.deliveries().size() > 1) {
            buffer.limitBatchesTo(batch.plainBytes() / 2);
            splitOldest();
        } else if (failed.is(ErrorCode.INVALID_TIMESTAMP, ErrorCode.INVALID_RECORD)
                && failed.badRecords() > 0
                && failed.badRecords() < batch.deliveries().size()
                && !batch.mayBeWritten()) {
            splitOldest();
        } else {
            fail(unfinished.remove(0), failed.cause());
        }
    }

    /** Halving goes on until what fails holds only records that are at fault. */
    private void splitOldest() {
        List<ProducerBatch> halves = unfinished.remove(0).split();
        halves.forEach(buffer::compress);
        unfinished.addAll(0, halves);
    }

    private void failWhile(Predicate<ProducerBatch> test, Supplier<Throwable> cause) {
        while (!unfinished.isEmpty() && test.test(unfinished.get(0))) {
            failures++;
            fail(unfinished.remove(0), cause.get());
        }
        for (ProducerBatch batch = buffer.takeFirstIf(test); batch != null; batch = buffer.takeFirstIf(test)) {
            fail(batch, cause.get());
        }
    }

    private void fail(ProducerBatch batch, Throwable cause) {
        batch.cancelCompression();
        if (sequencer != null) {
            sequencer.onAbandoned(batch);
        }
        bufferPool.fail(
                batch.deliveries(),
                batch.mayBeWritten() ? SendException.Outcome.UNKNOWN : SendException.Outcome.NOT_WRITTEN,
                cause);
        batch.finished().complete(null);
    }
}
