package io.tideline.log.store;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.log.producers.PartitionProducer;
import io.tideline.protocol.PartitionId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Holds writes back until their producers have been read from disk, and keeps each producer's writes in order. Owned by
 * the event loop.
 */
public final class ProducerLoads {
    /** A producer may never retry. Its state then stays pinned until this many others have been prefetched. */
    private static final int MAX_PREFETCHED = 1_000;

    private final LogStore store;
    private final ProducerBudget budget;
    private final Counter reads;
    private final Queue<Waiting> queue = new ArrayDeque<>();

    /** By producer, how many of its writes have yet to start. */
    private final Map<Long, Integer> waitingWrites = new HashMap<>();

    /** The unpin action of each producer that was prefetched for a retry, the oldest first. */
    private final Map<PartitionProducer, Runnable> prefetched = new LinkedHashMap<>();

    ProducerLoads(LogStore store, ProducerBudget budget, MeterRegistry meters) {
        this.store = store;
        this.budget = budget;
        this.reads = Counter.builder("tideline.producers.reads")
                .description("Lookups of a producer on disk")
                .register(meters);
    }

    /**
     * Runs a write once its producers are in memory, which is mostly at once. They stay there until the write runs the
     * action that it is given. A producer that could not be read has its batch refused by the leader, with a retriable
     * error.
     */
    public void whenLoaded(Supplier<List<PartitionProducer>> writers, Consumer<Runnable> write) {
        store.checkOwner();
        List<PartitionProducer> all = budget.hasHadFiles() ? writers.get() : List.of();
        if (all.stream().noneMatch(this::mustWait)) {
            write.accept(() -> {});
            return;
        }
        Waiting waiting = new Waiting(all, write);
        queue.add(waiting);
        waiting.start(all);
    }

    void keep(PartitionProducer writer, Runnable unpin) {
        release(writer.partition(), writer.producerId());
        prefetched.put(writer, unpin);
        if (prefetched.size() > MAX_PREFETCHED) {
            PartitionProducer oldest = prefetched.keySet().iterator().next();
            release(oldest.partition(), oldest.producerId());
        }
    }

    void release(PartitionId partition, long producerId) {
        Runnable unpin = prefetched.isEmpty() ? null : prefetched.remove(new PartitionProducer(partition, producerId));
        if (unpin != null) {
            unpin.run();
        }
    }

    void onRead() {
        reads.increment();
    }

    private boolean mustWait(PartitionProducer writer) {
        return waitingWrites.containsKey(writer.producerId())
                || store.log(writer.partition())
                        .filter(log -> !log.state().isProducerLoaded(writer.producerId()))
                        .isPresent();
    }

    private final class Waiting {
        private final Set<Long> producerIds;
        private final Consumer<Runnable> write;
        private final List<Runnable> unpins = new ArrayList<>();
        private int loadsLeft = 1;

        Waiting(List<PartitionProducer> writers, Consumer<Runnable> write) {
            this.producerIds =
                    writers.stream().map(PartitionProducer::producerId).collect(Collectors.toSet());
            this.write = write;
        }

        void start(List<PartitionProducer> writers) {
            producerIds.forEach(id -> waitingWrites.merge(id, 1, Integer::sum));
            for (PartitionProducer writer : new LinkedHashSet<>(writers)) {
                store.log(writer.partition()).map(ReplicaLog::producers).ifPresent(producers -> {
                    unpins.add(producers.pin(writer.producerId()));
                    loadsLeft++;
                    producers.load(writer.producerId(), this::onLoaded);
                });
            }
            onLoaded();
        }

        private void onLoaded() {
            loadsLeft--;
            while (!queue.isEmpty() && queue.element().loadsLeft == 0) {
                store.whenRoom(queue.remove()::run);
            }
        }

        private void run() {
            producerIds.forEach(
                    id -> waitingWrites.computeIfPresent(id, (same, count) -> count == 1 ? null : count - 1));
            write.accept(() -> unpins.forEach(Runnable::run));
        }
    }
}
