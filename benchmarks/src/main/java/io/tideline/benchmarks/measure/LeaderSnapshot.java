package io.tideline.benchmarks.measure;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.wire.Requests;
import java.util.List;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.ListOffsetsRequest;

/** Who leads a topic's partitions, as one node had it at one moment. Each question takes one request, however many they are. */
record LeaderSnapshot(String topic, List<MetadataResponsePartition> partitions) {
    static LeaderSnapshot seenBy(ClusterNode node, String topic) {
        return new LeaderSnapshot(
                topic,
                node.call(Requests.metadata(topic), 12, MetadataResponseData.class)
                        .topics()
                        .find(topic)
                        .partitions());
    }

    /** Starts a node that is down, and returns the seconds from its being in every ISR until it leads its own again. */
    static double timeReturn(Cluster cluster, ClusterNode node, String topic) {
        ClusterNode witness = cluster.nodesOtherThan(node).get(0);
        node.revive();
        waitFor(node + " to be in sync")
                .failFast(cluster::requireNoCrash)
                .until(() -> seenBy(witness, topic).isAllInSync());
        long inSyncNanos = System.nanoTime();
        waitFor(node + " to lead again")
                .failFast(cluster::requireNoCrash)
                .until(() -> seenBy(witness, topic).isAllPreferred());
        return (System.nanoTime() - inSyncNanos) / 1e9;
    }

    List<Integer> ledBy(ClusterNode node) {
        return partitions.stream()
                .filter(partition -> partition.leaderId() == node.id())
                .map(MetadataResponsePartition::partitionIndex)
                .toList();
    }

    boolean isAllLedBy(List<ClusterNode> nodes) {
        return !partitions.isEmpty()
                && nodes.stream().mapToInt(node -> ledBy(node).size()).sum() == partitions.size();
    }

    boolean isAllInSync() {
        return partitions.stream()
                .allMatch(partition ->
                        partition.isrNodes().size() == partition.replicaNodes().size());
    }

    boolean isAllPreferred() {
        return partitions.stream()
                .allMatch(partition ->
                        partition.leaderId() == partition.replicaNodes().get(0));
    }

    /** Asks a node for the end of each partition that it is said to lead. */
    boolean isServedBy(ClusterNode node) {
        List<ListOffsetsPartition> ends = ledBy(node).stream()
                .map(index -> new ListOffsetsPartition()
                        .setPartitionIndex(index)
                        .setTimestamp(ListOffsetsRequest.LATEST_TIMESTAMP))
                .toList();
        ListOffsetsRequestData request = new ListOffsetsRequestData()
                .setReplicaId(-1)
                .setTopics(List.of(new ListOffsetsTopic().setName(topic).setPartitions(ends)));
        return node.call(request, 7, ListOffsetsResponseData.class).topics().stream()
                        .flatMap(answer -> answer.partitions().stream())
                        .filter(answer -> answer.errorCode() == Errors.NONE.code())
                        .count()
                == ends.size();
    }

    static void awaitAmong(Cluster cluster, List<ClusterNode> nodes, String topic) {
        for (ClusterNode node : nodes) {
            waitFor(node + " to know every leader, and to serve its own partitions")
                    .failFast(cluster::requireNoCrash)
                    .until(() -> {
                        LeaderSnapshot now = seenBy(node, topic);
                        return now.isAllLedBy(nodes) && now.isServedBy(node);
                    });
        }
    }

    /** Every change of leader raises an epoch for good, so even one that was undone at once is counted. */
    static long sumOfEpochs(Cluster cluster, String topic) {
        return cluster.topics().partitions(topic).stream()
                .mapToLong(MetadataResponsePartition::leaderEpoch)
                .sum();
    }
}
