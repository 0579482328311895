package io.tideline.metadata.image;

import io.tideline.protocol.PartitionId;
import java.util.List;
import java.util.Set;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.PSortedSet;

/**
 * One node's replicas and leaderships. It is kept up to date with each change, so that no decision has to scan the
 * cluster.
 */
public final class NodeLoad {
    static final NodeLoad NONE = new NodeLoad(TopicsImage.NO_PARTITIONS, 0, 0, HashTreePMap.empty());

    private final PSortedSet<PartitionId> replicas;
    private final int leading;
    private final int preferred;
    private final PMap<Integer, Integer> secondReplicas;

    private NodeLoad(
            PSortedSet<PartitionId> replicas, int leading, int preferred, PMap<Integer, Integer> secondReplicas) {
        this.replicas = replicas;
        this.leading = leading;
        this.preferred = preferred;
        this.secondReplicas = secondReplicas;
    }

    /** The partitions with a replica on this node, topic by topic. */
    public Set<PartitionId> replicas() {
        return replicas;
    }

    /** How many partitions it leads. */
    public int leading() {
        return leading;
    }

    /** Of how many partitions it is the preferred leader. */
    public int preferred() {
        return preferred;
    }

    /** How many of those have the given node as their second replica. */
    public int secondedBy(int nodeId) {
        return secondReplicas.getOrDefault(nodeId, 0);
    }

    NodeLoad plus(int nodeId, PartitionId id, PartitionMetadata partition) {
        return counted(replicas.plus(id), nodeId, partition, 1);
    }

    NodeLoad minus(int nodeId, PartitionId id, PartitionMetadata partition) {
        return counted(replicas.minus(id), nodeId, partition, -1);
    }

    NodeLoad plusLeading(int step) {
        return new NodeLoad(replicas, leading + step, preferred, secondReplicas);
    }

    private NodeLoad counted(PSortedSet<PartitionId> held, int nodeId, PartitionMetadata partition, int step) {
        int nowLeading = partition.leader() == nodeId ? leading + step : leading;
        List<Integer> order = partition.replicas();
        if (order.get(0) != nodeId) {
            return new NodeLoad(held, nowLeading, preferred, secondReplicas);
        }
        PMap<Integer, Integer> nextSecondReplicas =
                order.size() > 1 ? secondReplicas.plus(order.get(1), secondedBy(order.get(1)) + step) : secondReplicas;
        return new NodeLoad(held, nowLeading, preferred + step, nextSecondReplicas);
    }
}
