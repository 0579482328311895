package io.tideline.client.internal.consumer;

import io.tideline.client.TopicPartition;
import io.tideline.protocol.message.ConsumerGroupHeartbeatRequest;
import io.tideline.protocol.message.ConsumerGroupHeartbeatResponse;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Moves a member of the consumer protocol towards the partitions that its coordinator has assigned, one poll at a time,
 * and knows what its heartbeats have to list meanwhile. Owned by the loop.
 */
final class AssignmentReconciler {
    private record PartitionId(UUID topicId, int index) {}

    private record Wanted(Set<TopicPartition> partitions, int term) {}

    private final ConsumerContext context;
    private final Function<Runnable, CompletableFuture<Void>> inPoll;
    private final Runnable onGivenUp;

    /**
     * The target, and all that the member may still be reading or about to start on. The coordinator hands a partition
     * to another member as soon as a heartbeat leaves it out.
     */
    private final Set<PartitionId> claimed = new HashSet<>();

    private Set<PartitionId> target = Set.of();
    private Set<String> topics = Set.of();
    private Set<TopicPartition> adopted = Set.of();
    private boolean awaitsPoll;

    /** A poll takes the latest, or a revocation that came behind a gain would have to wait for two polls. */
    private volatile Wanted wanted = new Wanted(Set.of(), 0);

    AssignmentReconciler(
            ConsumerContext context, Function<Runnable, CompletableFuture<Void>> inPoll, Runnable onGivenUp) {
        this.context = context;
        this.inPoll = inPoll;
        this.onGivenUp = onGivenUp;
    }

    List<ConsumerGroupHeartbeatRequest.TopicPartitions> claimed() {
        return claimed.stream()
                .collect(Collectors.groupingBy(
                        PartitionId::topicId, Collectors.mapping(PartitionId::index, Collectors.toList())))
                .entrySet()
                .stream()
                .map(topic -> new ConsumerGroupHeartbeatRequest.TopicPartitions(topic.getKey(), topic.getValue()))
                .toList();
    }

    void onAssigned(ConsumerGroupHeartbeatResponse.Assignment assignment) {
        Set<PartitionId> next = assignment.topicPartitions().stream()
                .flatMap(topic -> topic.partitions().stream().map(index -> new PartitionId(topic.topicId(), index)))
                .collect(Collectors.toSet());
        if (!next.equals(target)) {
            context.counters().rebalances.increment();
            target = next;
            claimed.addAll(next);
            reconcile();
        }
    }

    /** To be called when the subscription or the metadata may have changed. */
    void update(Set<String> subscribed) {
        topics = subscribed;
        reconcile();
    }

    /** For when the member has lost its partitions. */
    void forget() {
        target = Set.of();
        adopted = Set.of();
        claimed.clear();
    }

    private void reconcile() {
        wanted = new Wanted(readableTarget(), context.cursors().term());
        if (awaitsPoll) {
            return;
        }
        if (wanted.partitions().equals(adopted)) {
            if (claimed.retainAll(target)) {
                onGivenUp.run();
            }
            return;
        }
        awaitsPoll = true;
        AtomicReference<Wanted> taken = new AtomicReference<>(wanted);
        inPoll.apply(() -> {
                    Wanted latest = wanted;
                    taken.set(latest);
                    context.ownership().adopt(latest.partitions(), latest.term(), context.listener());
                })
                .thenRun(() -> {
                    awaitsPoll = false;
                    Wanted done = Objects.requireNonNull(taken.get());
                    if (done.term() == context.cursors().term()) {
                        adopted = done.partitions();
                    }
                    reconcile();
                });
    }

    /** Without topics that are no longer subscribed, and those whose name the metadata has yet to tell. */
    private Set<TopicPartition> readableTarget() {
        Map<UUID, String> names = context.metadata().namesById();
        Set<TopicPartition> readable = new HashSet<>();
        for (PartitionId partition : target) {
            String name = names.get(partition.topicId());
            if (name == null) {
                context.metadata().refresh();
            } else if (topics.contains(name)) {
                readable.add(new TopicPartition(name, partition.index()));
            }
        }
        return readable;
    }
}
