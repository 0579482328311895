package io.tideline.metadata.image;

import static java.util.Objects.requireNonNull;

import io.tideline.metadata.topic.TopicNames;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.PartitionId;
import java.util.List;
import java.util.UUID;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.PSortedMap;
import org.pcollections.TreePMap;

/** All topics, with the indexes that decisions need. Immutable. */
record Topics(
        PMap<UUID, Topic> byId,
        PSortedMap<String, Topic> byCollisionKey,
        PMap<Integer, NodeLoad> loads,
        int partitionCount) {
    static final Topics NONE = new Topics(HashTreePMap.empty(), TreePMap.empty(), HashTreePMap.empty(), 0);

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

    Topics minus(Topic topic) {
        PMap<Integer, NodeLoad> next = loads;
        int index = 0;
        for (Partition partition : topic.partitions()) {
            next = unloaded(next, new PartitionId(topic.id(), index++), partition);
        }
        String key = TopicNames.collisionKey(topic.name());
        return new Topics(byId.minus(topic.id()), byCollisionKey.minus(key), next, partitionCount - index);
    }

    Topics with(PartitionId id, Partition after) {
        Topic topic = existing(id.topicId());
        Partition before = topic.partitions().get(id.index());
        Invariant.check(after.version() == before.version() + 1, "a partition's version did not grow by one");
        Invariant.check(after.leaderEpoch() >= before.leaderEpoch(), "a leader epoch went back");
        Invariant.check(after.replicas().equals(before.replicas()), "a partition's replicas changed");
        Topic changed = topic.with(id.index(), after);
        return new Topics(
                byId.plus(topic.id(), changed),
                byCollisionKey.plus(TopicNames.collisionKey(topic.name()), changed),
                led(led(loads, before.leader(), -1), after.leader(), 1),
                partitionCount);
    }

    private Topics withPartitionsFrom(Topic topic, int firstIndex) {
        PMap<Integer, NodeLoad> next = loads;
        for (int index = firstIndex; index < topic.partitions().size(); index++) {
            next = loaded(
                    next, new PartitionId(topic.id(), index), topic.partitions().get(index));
        }
        return new Topics(
                byId.plus(topic.id(), topic),
                byCollisionKey.plus(TopicNames.collisionKey(topic.name()), topic),
                next,
                partitionCount + topic.partitions().size() - firstIndex);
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
