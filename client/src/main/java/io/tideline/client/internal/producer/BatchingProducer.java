package io.tideline.client.internal.producer;

import io.tideline.client.Header;
import io.tideline.client.OutgoingRecord;
import io.tideline.client.Producer;
import io.tideline.client.Receipt;
import io.tideline.client.SendException;
import io.tideline.client.TidelineException;
import io.tideline.client.internal.ClientComponent;
import io.tideline.client.internal.ClientContext;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.client.internal.Durations;
import io.tideline.client.internal.Tracing;
import io.tideline.client.internal.WireTypes;
import io.tideline.client.internal.network.ClientSettings;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.record.RecordBatchBuilder;
import io.tideline.protocol.record.RecordHeader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The part of the producer that runs on its callers' threads. {@link Sender} is the part on the loop. */
public final class BatchingProducer<K, V> implements Producer<K, V>, ClientComponent {
    private final ClientContext context;
    private final ProducerSettings settings;
    private final Serializers<K, V> serializers;
    private final @Nullable Tracing tracing;

    private final ClientLoop loop = new ClientLoop("producer");
    private final BufferPool bufferPool;
    private final Sender sender;

    private volatile boolean closed;

    public BatchingProducer(
            ClientContext context, ClientSettings client, ProducerSettings settings, Serializers<K, V> serializers) {
        this.context = context;
        this.settings = settings;
        this.serializers = serializers;
        this.tracing = context.tracing();

        this.bufferPool = new BufferPool(settings.bufferBytes(), context.counters());
        this.sender = new Sender(loop, client, settings, bufferPool, context.counters());
        loop.execute(sender::start);
    }

    @Override
    public CompletableFuture<Receipt> send(OutgoingRecord<K, V> record) {
        return send(record, serializers);
    }

    <KeyT, ValueT> CompletableFuture<Receipt> send(
            OutgoingRecord<KeyT, ValueT> record, Serializers<KeyT, ValueT> with) {
        requireOpen();
        TopicBuffer topic = sender.bufferOf(record.topic());
        if (tracing != null) {
            return tracing.send(record, headers -> add(topic, record, headers, with));
        }
        return add(topic, record, with.seeHeaders() ? new ArrayList<>(record.headers()) : record.headers(), with);
    }

    @Override
    public void flush() {
        requireOpen();
        requireOtherThread("flush");
        awaitFlush(Duration.ofNanos(Long.MAX_VALUE));
        throwFailure();
    }

    @Override
    public void close() {
        end(Duration.ofNanos(Long.MAX_VALUE));
    }

    @Override
    public void close(Duration timeout) {
        end(Durations.notNegative("timeout", timeout));
    }

    Serializers<K, V> serializers() {
        return serializers;
    }

    ClientLoop loop() {
        return loop;
    }

    /** For the loop. */
    public Sender sender() {
        return sender;
    }

    /** Fails all that is unacknowledged, and leaves nothing for the next flush to report. */
    void discard() {
        loop.submit(() -> {
                    sender.discard(new TidelineException("The record's transaction was aborted."));
                    return CompletableFuture.completedFuture(null);
                })
                .join();
        bufferPool.takeFailure();
    }

    @Override
    public int bufferedBytes() {
        return bufferPool.bufferedBytes();
    }

    private <KeyT, ValueT> RecordFuture add(
            TopicBuffer topic,
            OutgoingRecord<KeyT, ValueT> record,
            List<Header> headers,
            Serializers<KeyT, ValueT> with) {
        long nowMillis = System.currentTimeMillis();
        RecordFuture delivery = null;
        try {
            byte[] key = with.keyOf(record, headers);
            byte[] value = with.valueOf(record, headers);
            List<RecordHeader> onWire = headers.isEmpty()
                    ? List.of()
                    : headers.stream().map(WireTypes::toWire).toList();
            int reserved = reserve(RecordBatchBuilder.maxSizeOf(key, value, onWire) + RecordFuture.OVERHEAD_BYTES);
            delivery = new RecordFuture(
                    loop,
                    record.timestamp().isPresent() ? record.timestamp().get().toEpochMilli() : nowMillis,
                    reserved);
            topic.add(
                    new SerializedRecord(
                            key, value, onWire, record.partition().orElse(SerializedRecord.ANY_PARTITION), delivery),
                    nowMillis);
        } catch (TidelineException refused) {
            delivery = delivery != null ? delivery : new RecordFuture(loop, nowMillis, 0);
            bufferPool.fail(List.of(delivery), SendException.Outcome.NOT_WRITTEN, refused);
        }
        return delivery;
    }

    private void end(Duration timeout) {
        requireOtherThread("close");
        closed = true;
        sender.refuseMore();
        try {
            awaitFlush(timeout);
        } finally {
            loop.close(sender::abort);
            context.onClosed().accept(this);
        }
        throwFailure();
    }

    private void awaitFlush(Duration timeout) {
        Runnable resumeLinger = sender.suspendLinger();
        try {
            // It fails only if another thread has closed the producer, which has ended every record too.
            loop.submit(sender::flushed)
                    .exceptionally(closedMeanwhile -> null)
                    .completeOnTimeout(null, timeout.toNanos(), TimeUnit.NANOSECONDS)
                    .get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TidelineException("Interrupted while waiting for records to be acknowledged.", e);
        } catch (ExecutionException e) {
            throw new IllegalStateException(e);
        } finally {
            resumeLinger.run();
        }
    }

    private void throwFailure() {
        SendException failure = bufferPool.takeFailure();
        if (failure != null) {
            // A new one, for the caller's stack, and because a try-with-resources cannot suppress what it is throwing.
            throw new SendException(failure.outcome(), Objects.requireNonNull(failure.getCause()));
        }
    }

    private int reserve(long bytes) {
        if (bytes > settings.bufferBytes()) {
            throw ClientErrors.refusal(
                    ErrorCode.MESSAGE_TOO_LARGE,
                    "A record of about %s bytes is larger than the producer's whole buffer of %s."
                            .formatted(bytes, settings.bufferBytes()));
        }
        // A callback runs on the loop and cannot block, so it may take free memory ahead of those that wait.
        if ((loop.isCurrent() || !bufferPool.hasWaiters()) && bufferPool.tryReserve((int) bytes)) {
            return (int) bytes;
        }
        if (loop.isCurrent()) {
            throw new TidelineException("The producer's buffer is full, and a callback cannot wait for room.");
        }
        Runnable resumeLinger = sender.suspendLinger();
        try {
            if (!bufferPool.reserve((int) bytes, settings.deliveryTimeout())) {
                throw ClientErrors.timedOut("find room in the producer's buffer", settings.deliveryTimeout(), null);
            }
            return (int) bytes;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TidelineException("Interrupted while waiting for room in the producer's buffer.", e);
        } finally {
            resumeLinger.run();
        }
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("This producer has been closed.");
        }
    }

    private void requireOtherThread(String method) {
        if (loop.isCurrent()) {
            throw new IllegalStateException(
                    "A callback runs on the producer's own thread, and cannot %s it.".formatted(method));
        }
    }
}
