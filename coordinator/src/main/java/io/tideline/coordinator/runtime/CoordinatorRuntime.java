package io.tideline.coordinator.runtime;

import io.tideline.coordinator.memory.HeapShare;
import io.tideline.log.replication.Leader;
import io.tideline.log.replication.Replicas;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/** Runs a coordinator for each partition of one internal topic that this node leads, and finds the one for a key. Owned by the shard's loop. */
public final class CoordinatorRuntime<C extends CoordinatorStateMachine> {
    private final InternalTopic internal;
    private final Replicas replicas;
    private final CoordinatorContext host;
    private final HeapShare share;
    private final Function<CoordinatorPartition, C> factory;
    private final Map<Integer, C> byPartition = new TreeMap<>();

    public CoordinatorRuntime(
            InternalTopic internal,
            Replicas replicas,
            CoordinatorContext host,
            HeapShare share,
            Function<CoordinatorPartition, C> factory) {
        this.internal = internal;
        this.replicas = replicas;
        this.host = host;
        this.share = share;
        this.factory = factory;
    }

    /** To be called whenever the replicas have taken a change of metadata. */
    public void onMetadata() {
        byPartition.values().removeIf(coordinator -> coordinator.partition().hasEnded());
        host.image().topic(internal.topicName()).ifPresent(topic -> {
            share.onMetadata(topic);
            for (int index = 0; index < topic.partitions().size(); index++) {
                Leader leader = replicas.leader(new PartitionId(topic.id(), index));
                if (leader != null && !byPartition.containsKey(index)) {
                    C coordinator =
                            factory.apply(new CoordinatorPartition(leader, host, share.open(topic, index, leader)));
                    coordinator.partition().start(coordinator);
                    byPartition.put(index, coordinator);
                }
            }
        });
    }

    /** Hands over the coordinator of a group or a transactional id if it is here and ready, and otherwise says why not. */
    public void with(String key, Consumer<C> action, Consumer<ErrorCode> otherwise) {
        C coordinator = host.image()
                .topic(internal.topicName())
                .map(topic ->
                        byPartition.get(InternalTopic.partitionOf(key, topic).index()))
                .orElse(null);
        if (coordinator == null) {
            otherwise.accept(ErrorCode.NOT_COORDINATOR);
        } else if (coordinator.unavailability() != ErrorCode.NONE) {
            otherwise.accept(coordinator.unavailability());
        } else {
            action.accept(coordinator);
        }
    }

    /** That partition's, if it is here and ready. */
    public Optional<C> availableAt(int index) {
        return Optional.ofNullable(byPartition.get(index))
                .filter(coordinator -> coordinator.unavailability() == ErrorCode.NONE);
    }

    /** A view, which follows the node's leaderships. */
    public Collection<C> all() {
        return Collections.unmodifiableCollection(byPartition.values());
    }

    /** Those that are ready. */
    public List<C> available() {
        return byPartition.values().stream()
                .filter(coordinator -> coordinator.unavailability() == ErrorCode.NONE)
                .toList();
    }

    /** The same for a listing, which would be incomplete while any is being loaded. It is empty then. */
    public Optional<List<C>> availableUnlessLoading() {
        return byPartition.values().stream()
                        .anyMatch(coordinator -> coordinator.unavailability() == ErrorCode.COORDINATOR_LOAD_IN_PROGRESS)
                ? Optional.empty()
                : Optional.of(available());
    }
}
