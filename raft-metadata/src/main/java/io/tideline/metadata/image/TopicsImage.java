package io.tideline.metadata.image;

import static java.util.Objects.requireNonNull;

import io.tideline.metadata.topic.TopicConfig;
import io.tideline.metadata.topic.TopicNames;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.PartitionId;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.PSortedMap;
import org.pcollections.PSortedSet;
import org.pcollections.TreePMap;
import org.pcollections.TreePSet;

/**
 * All topics, with the indexes that decisions need. Immutable.
 *
 * @param imbalanced the partitions that are moving, or are not led by their preferred replica
 */
record TopicsImage(
        PMap<UUID, Topic> byId,
        PSortedMap<String, Topic> byCollisionKey,
        PMap<Integer, NodeLoad> loads,
        PSortedSet<PartitionId> imbalanced,
        int partitionCount) {
    static final PSortedSet<PartitionId> NO_PARTITIONS =
            TreePSet.empty(Comparator.comparing(PartitionId::topicId).thenComparingInt(PartitionId::index));

    static final TopicsImage NONE =
            new TopicsImage(HashTreePMap.empty(), TreePMap.empty(), HashTreePMap.empty(), NO_PARTITIONS, 0);

    Topic existing(UUID id) {
        Topic topic = byId.get(id);
        Invariant.check(topic != null, "a record names a topic that does not exist");
        return requireNonNull(topic);
    }

    TopicsImage plus(Topic topic) {
        String key = TopicNames.collisionKey(topic.name());
        Invariant.check(
                !byId.containsKey(topic.id()) && !byCollisionKey.containsKey(key), "a topic's id or name is taken");
        return withPartitionsFrom(topic, 0);
    }

    TopicsImage grown(UUID id, int firstIndex, List<PartitionMetadata> added) {
        Topic topic = existing(id);
        Invariant.check(firstIndex == topic.partitions().size(), "new partitions do not follow the topic's last");
        return withPartitionsFrom(topic.plus(added), firstIndex);
    }

    TopicsImage configured(UUID id, TopicConfig config) {
        Topic topic = existing(id);
        return holding(new Topic(id, topic.name(), topic.partitions(), config), loads, imbalanced, partitionCount);
    }

    TopicsImage minus(Topic topic) {
        PMap<Integer, NodeLoad> nextLoads = loads;
        PSortedSet<PartitionId> nextImbalanced = imbalanced;
        int index = 0;
        for (PartitionMetadata partition : topic.partitions()) {
            PartitionId id = new PartitionId(topic.id(), index++);
            nextLoads = unloaded(nextLoads, id, partition);
            nextImbalanced = nextImbalanced.minus(id);
        }
        String key = TopicNames.collisionKey(topic.name());
        return new TopicsImage(
                byId.minus(topic.id()), byCollisionKey.minus(key), nextLoads, nextImbalanced, partitionCount - index);
    }

    TopicsImage with(PartitionId id, PartitionMetadata after) {
        Topic topic = existing(id.topicId());
        PartitionMetadata before = topic.partitions().get(id.index());
        Invariant.check(after.version() == before.version() + 1, "a partition's version did not grow by one");
        Invariant.check(after.leaderEpoch() >= before.leaderEpoch(), "a leader epoch went back");
        // Otherwise a leader could count a replica's old progress after that was removed, emptied and added again.
        Invariant.check(
                after.leaderEpoch() > before.leaderEpoch() || after.replicas().containsAll(before.replicas()),
                "a replica was removed within a leader epoch");
        PMap<Integer, NodeLoad> nextLoads = after.replicas().equals(before.replicas())
                ? led(led(loads, before.leader(), -1), after.leader(), 1)
                : loaded(unloaded(loads, id, before), id, after);
        return holding(topic.with(id.index(), after), nextLoads, sorted(imbalanced, id, after), partitionCount);
    }

    private TopicsImage withPartitionsFrom(Topic topic, int firstIndex) {
        PMap<Integer, NodeLoad> nextLoads = loads;
        PSortedSet<PartitionId> nextImbalanced = imbalanced;
        for (int index = firstIndex; index < topic.partitions().size(); index++) {
            PartitionId id = new PartitionId(topic.id(), index);
            PartitionMetadata partition = topic.partitions().get(index);
            nextLoads = loaded(nextLoads, id, partition);
            nextImbalanced = sorted(nextImbalanced, id, partition);
        }
        return holding(
                topic,
                nextLoads,
                nextImbalanced,
                partitionCount + topic.partitions().size() - firstIndex);
    }

    private TopicsImage holding(
            Topic topic, PMap<Integer, NodeLoad> nextLoads, PSortedSet<PartitionId> nextImbalanced, int nextCount) {
        return new TopicsImage(
                byId.plus(topic.id(), topic),
                byCollisionKey.plus(TopicNames.collisionKey(topic.name()), topic),
                nextLoads,
                nextImbalanced,
                nextCount);
    }

    private static PSortedSet<PartitionId> sorted(
            PSortedSet<PartitionId> imbalanced, PartitionId id, PartitionMetadata partition) {
        return partition.isMoving() || partition.leader() != partition.preferred()
                ? imbalanced.plus(id)
                : imbalanced.minus(id);
    }

    private static PMap<Integer, NodeLoad> loaded(
            PMap<Integer, NodeLoad> loads, PartitionId id, PartitionMetadata partition) {
        for (int node : partition.replicas()) {
            loads = loads.plus(node, loads.getOrDefault(node, NodeLoad.NONE).plus(node, id, partition));
        }
        return loads;
    }

    private static PMap<Integer, NodeLoad> unloaded(
            PMap<Integer, NodeLoad> loads, PartitionId id, PartitionMetadata partition) {
        for (int node : partition.replicas()) {
            loads = loads.plus(node, loads.getOrDefault(node, NodeLoad.NONE).minus(node, id, partition));
        }
        return loads;
    }

    private static PMap<Integer, NodeLoad> led(PMap<Integer, NodeLoad> loads, int leader, int step) {
        return leader == PartitionMetadata.NO_LEADER
                ? loads
                : loads.plus(leader, loads.getOrDefault(leader, NodeLoad.NONE).plusLeading(step));
    }
}
