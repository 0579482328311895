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
 * @param restless the partitions that are moving, or are not led by their first replica
 */
record Topics(
        PMap<UUID, Topic> byId,
        PSortedMap<String, Topic> byCollisionKey,
        PMap<Integer, NodeLoad> loads,
        PSortedSet<PartitionId> restless,
        int partitionCount) {
    static final PSortedSet<PartitionId> NO_PARTITIONS =
            TreePSet.empty(Comparator.comparing(PartitionId::topicId).thenComparingInt(PartitionId::index));

    static final Topics NONE =
            new Topics(HashTreePMap.empty(), TreePMap.empty(), HashTreePMap.empty(), NO_PARTITIONS, 0);

    Topic existing(UUID id) {
        Topic topic = byId.get(id);
        Invariant.check(topic != null, "a record names a topic that does not exist");
        return requireNonNull(topic);
    }

    Topics plus(Topic topic) {
        String key = TopicNames.collisionKey(topic.name());
        Invariant.check(
                !byId.containsKey(topic.id()) && !byCollisionKey.containsKey(key), "a topic's id or name is taken");
        return withPartitionsFrom(topic, 0);
    }

    Topics grown(UUID id, int firstIndex, List<Partition> added) {
        Topic topic = existing(id);
        Invariant.check(firstIndex == topic.partitions().size(), "new partitions do not follow the topic's last");
        return withPartitionsFrom(topic.plus(added), firstIndex);
    }

    Topics configured(UUID id, TopicConfig config) {
        Topic topic = existing(id);
        return holding(new Topic(id, topic.name(), topic.partitions(), config), loads, restless, partitionCount);
    }

    Topics minus(Topic topic) {
        PMap<Integer, NodeLoad> nextLoads = loads;
        PSortedSet<PartitionId> nextRestless = restless;
        int index = 0;
        for (Partition partition : topic.partitions()) {
            PartitionId id = new PartitionId(topic.id(), index++);
            nextLoads = unloaded(nextLoads, id, partition);
            nextRestless = nextRestless.minus(id);
        }
        String key = TopicNames.collisionKey(topic.name());
        return new Topics(
                byId.minus(topic.id()), byCollisionKey.minus(key), nextLoads, nextRestless, partitionCount - index);
    }

    Topics with(PartitionId id, Partition after) {
        Topic topic = existing(id.topicId());
        Partition before = topic.partitions().get(id.index());
        Invariant.check(after.version() == before.version() + 1, "a partition's version did not grow by one");
        Invariant.check(after.leaderEpoch() >= before.leaderEpoch(), "a leader epoch went back");
        // Or a leader could count a replica's old progress after that was removed, emptied and added again.
        Invariant.check(
                after.leaderEpoch() > before.leaderEpoch() || after.replicas().containsAll(before.replicas()),
                "a replica was removed within a leader epoch");
        PMap<Integer, NodeLoad> nextLoads = after.replicas().equals(before.replicas())
                ? led(led(loads, before.leader(), -1), after.leader(), 1)
                : loaded(unloaded(loads, id, before), id, after);
        return holding(topic.with(id.index(), after), nextLoads, sorted(restless, id, after), partitionCount);
    }

    private Topics withPartitionsFrom(Topic topic, int firstIndex) {
        PMap<Integer, NodeLoad> nextLoads = loads;
        PSortedSet<PartitionId> nextRestless = restless;
        for (int index = firstIndex; index < topic.partitions().size(); index++) {
            PartitionId id = new PartitionId(topic.id(), index);
            Partition partition = topic.partitions().get(index);
            nextLoads = loaded(nextLoads, id, partition);
            nextRestless = sorted(nextRestless, id, partition);
        }
        return holding(
                topic,
                nextLoads,
                nextRestless,
                partitionCount + topic.partitions().size() - firstIndex);
    }

    private Topics holding(
            Topic topic, PMap<Integer, NodeLoad> nextLoads, PSortedSet<PartitionId> nextRestless, int nextCount) {
        return new Topics(
                byId.plus(topic.id(), topic),
                byCollisionKey.plus(TopicNames.collisionKey(topic.name()), topic),
                nextLoads,
                nextRestless,
                nextCount);
    }

    private static PSortedSet<PartitionId> sorted(
            PSortedSet<PartitionId> restless, PartitionId id, Partition partition) {
        return partition.isMoving() || partition.leader() != partition.preferred()
                ? restless.plus(id)
                : restless.minus(id);
    }

    private static PMap<Integer, NodeLoad> loaded(PMap<Integer, NodeLoad> loads, PartitionId id, Partition partition) {
        for (int node : partition.replicas()) {
            loads = loads.plus(node, loads.getOrDefault(node, NodeLoad.NONE).plus(node, id, partition));
        }
        return loads;
    }

    private static PMap<Integer, NodeLoad> unloaded(
            PMap<Integer, NodeLoad> loads, PartitionId id, Partition partition) {
        for (int node : partition.replicas()) {
            loads = loads.plus(node, loads.getOrDefault(node, NodeLoad.NONE).minus(node, id, partition));
        }
        return loads;
    }

    private static PMap<Integer, NodeLoad> led(PMap<Integer, NodeLoad> loads, int leader, int step) {
        return leader == Partition.NO_LEADER
                ? loads
                : loads.plus(leader, loads.getOrDefault(leader, NodeLoad.NONE).plusLeading(step));
    }
}
