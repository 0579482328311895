package io.tideline.client.internal.producer;

import io.tideline.client.SendException;
import io.tideline.client.TidelineException;
import io.tideline.client.TopicPartition;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.network.ClientMetadata;
import io.tideline.protocol.record.KeyHash;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Puts a topic's records into the buffers of its partitions. Records whose partition is not known yet wait in a
 * backlog, as do all that follow them, so that {@code send} neither waits for the cluster nor reorders. Safe for any
 * thread. No future completes under its lock.
 */
final class TopicBuffer {
    private record Waiting(SerializedRecord record, long sinceNanos, CompletableFuture<Void> left) {}

    private static final LongSupplier NOW = System::nanoTime;

    private final String name;
    private final ProducerSettings settings;
    private final BufferPool bufferPool;
    private final Sender sender;
    private final List<PartitionBuffer> partitions = new ArrayList<>();
    private final ArrayDeque<Waiting> backlog = new ArrayDeque<>();
    private int partitionCount;
    private int[] led = {};
    private int turn = ThreadLocalRandom.current().nextInt(1 << 20);
    private long turnEndMillis;
    private int turnBytes;

    TopicBuffer(String name, ProducerSettings settings, BufferPool bufferPool, Sender sender) {
        this.name = name;
        this.settings = settings;
        this.bufferPool = bufferPool;
        this.sender = sender;
    }

    String name() {
        return name;
    }

    /** Throws if the producer is closing, or its partitioner fails. */
    synchronized void add(SerializedRecord record, long nowMillis) {
        if (sender.isRefusing()) {
            throw new TidelineException("The producer was closed before it had taken the record.");
        }
        if (backlog.isEmpty() && partitionCount > 0) {
            int index = choose(record, nowMillis);
            if (index < partitionCount) {
                partitions.get(index).add(record, NOW);
                return;
            }
        }
        backlog.add(new Waiting(record.copy(), System.nanoTime(), new CompletableFuture<>()));
        if (backlog.size() == 1) {
            sender.wake(this);
        }
    }

    /** For the loop. */
    synchronized void learn(ClientMetadata.@Nullable Topic topic) {
        List<ClientMetadata.Leader> leaders = topic == null ? List.of() : topic.leaders();
        partitionCount = leaders.size();
        led = IntStream.range(0, partitionCount)
                .filter(index -> leaders.get(index).address() != null)
                .toArray();
        while (partitions.size() < partitionCount) {
            partitions.add(new PartitionBuffer(
                    new TopicPartition(name, partitions.size()), settings, sender.compressor(), sender::wake));
        }
    }

    /** For the loop. Routes or fails as much of the backlog as it can, and returns whether that was all. */
    boolean route(ClientMetadata metadata, long nowNanos, @Nullable TidelineException abort) {
        List<Runnable> endings = new ArrayList<>();
        boolean empty;
        synchronized (this) {
            while (!backlog.isEmpty()) {
                Waiting first = backlog.getFirst();
                Optional<Runnable> ending = route(first, metadata, nowNanos, abort);
                if (ending.isEmpty()) {
                    break;
                }
                backlog.removeFirst();
                endings.add(ending.get());
                endings.add(() -> first.left().complete(null));
            }
            empty = backlog.isEmpty();
        }
        endings.forEach(Runnable::run);
        return empty;
    }

    /** Completes when all that is in the backlog now has left it. */
    synchronized CompletableFuture<Void> routed() {
        return backlog.isEmpty()
                ? CompletableFuture.completedFuture(null)
                : backlog.getLast().left();
    }

    /** Empty if the record has to wait on; otherwise what is left to do once the lock is free. */
    private Optional<Runnable> route(
            Waiting waiting, ClientMetadata metadata, long nowNanos, @Nullable TidelineException abort) {
        TidelineException fault = abort != null ? abort : metadata.faultOf(name);
        if (fault == null && partitionCount > 0) {
            try {
                int index = choose(waiting.record(), System.currentTimeMillis());
                if (index < partitionCount) {
                    partitions.get(index).add(waiting.record(), waiting::sinceNanos);
                    return Optional.of(() -> {});
                }
                fault = metadata.faultOf(new TopicPartition(name, index), waiting.sinceNanos());
            } catch (TidelineException partitionerFailed) {
                fault = partitionerFailed;
            }
        }
        if (fault == null
                && nowNanos - waiting.sinceNanos() >= settings.deliveryTimeout().toNanos()) {
            fault = sender.nodes().unreachable();
            if (fault == null) {
                fault = ClientErrors.timedOut(
                        "find topic '" + name + "'", settings.deliveryTimeout(), metadata.lastFailure());
            }
        }
        return Optional.ofNullable(fault)
                .map(cause -> () -> bufferPool.fail(
                        List.of(waiting.record().delivery()), SendException.Outcome.NOT_WRITTEN, cause));
    }

    private int choose(SerializedRecord record, long nowMillis) {
        if (record.partition() != SerializedRecord.ANY_PARTITION) {
            return record.partition();
        }
        if (settings.partitioner() != null) {
            try {
                return Objects.checkIndex(
                        settings.partitioner().partition(name, record.key(), record.value(), partitionCount),
                        partitionCount);
            } catch (RuntimeException e) {
                throw new TidelineException("The partitioner failed: " + e + ".", e);
            }
        }
        if (record.key() != null) {
            return KeyHash.partitionOf(record.key(), partitionCount);
        }
        // Records with no key stick to one partition for a batch's worth. That does not depend on when the batch is
        // sent, or slow nodes would get the most.
        turnBytes += record.maxSizeInBytes();
        if (turnBytes > settings.batchBytes() || nowMillis >= turnEndMillis) {
            turn = (turn + 1) & Integer.MAX_VALUE;
            turnBytes = record.maxSizeInBytes();
            turnEndMillis = nowMillis + Math.max(1, settings.linger().toMillis());
        }
        return led.length == 0 ? turn % partitionCount : led[turn % led.length];
    }
}
