package io.tideline.coordinator.runtime;

import io.tideline.coordinator.memory.HeapShare;
import io.tideline.log.replication.Leader;
import io.tideline.log.replication.Replicas;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.ThreadOwner;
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
    private final ThreadOwner owner;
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
        this.owner = new ThreadOwner("the coordinators of " + internal.topicName());
    }

    /** Loads and drops coordinators as leaderships change. Call it after the replicas have applied new metadata. */
    public void onMetadata() {
        owner.check();
        byPartition.values().removeIf(coordinator -> coordinator.partition().hasEnded());
        host.image().topic(internal.topicName()).ifPresent(topic -> {
            share.onMetadata(topic);
            for (int index = 0; index < topic.partitions().size(); index++) {
                Leader leader = replicas.leader(new PartitionId(topic.id(), index));
                if (leader != null && !byPartition.containsKey(index)) {
                    C coordinator = factory.apply(
                            new CoordinatorPartition(leader, host, share.open(topic, index, leader), owner));
                    coordinator.partition().start(coordinator);
                    byPartition.put(index, coordinator);
                }
            }
        });
    }

    /**
     * Runs {@code action} on the coordinator of a group id or transactional id if it is on this node and loaded.
     * Otherwise passes the error for the client to {@code otherwise}.
     */
    public void with(String key, Consumer<C> action, Consumer<ErrorCode> otherwise) {
        owner.check();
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

    /** The coordinator of a partition, if it is on this node and loaded. */
    public Optional<C> availableAt(int index) {
        owner.check();
        return Optional.ofNullable(byPartition.get(index))
                .filter(coordinator -> coordinator.unavailability() == ErrorCode.NONE);
    }

    /** A live view of this node's coordinators, loaded or not. It may be obtained before the loop starts. */
    public Collection<C> all() {
        return Collections.unmodifiableCollection(byPartition.values());
    }

    /** The coordinators that can serve requests. */
    public List<C> available() {
        owner.check();
        return byPartition.values().stream()
                .filter(coordinator -> coordinator.unavailability() == ErrorCode.NONE)
                .toList();
    }

    /** As {@link #available}, but empty while any coordinator is loading, since a listing would be incomplete. */
    public Optional<List<C>> availableUnlessLoading() {
        owner.check();
        return byPartition.values().stream()
                        .anyMatch(coordinator -> coordinator.unavailability() == ErrorCode.COORDINATOR_LOAD_IN_PROGRESS)
                ? Optional.empty()
                : Optional.of(available());
    }
}
