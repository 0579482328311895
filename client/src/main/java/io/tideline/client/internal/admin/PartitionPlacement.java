package io.tideline.client.internal.admin;

import io.tideline.client.TopicPartition;
import io.tideline.client.internal.ClientErrors;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.MetadataResponse;
import io.tideline.protocol.message.MetadataResponse.MetadataResponseBroker;
import io.tideline.protocol.message.MetadataResponse.MetadataResponsePartition;
import io.tideline.protocol.message.MetadataResponse.MetadataResponseTopic;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A partition as one Metadata response describes it, by node id.
 *
 * @param leader empty unless it is among the live nodes
 */
public record PartitionPlacement(
        TopicPartition topicPartition,
        OptionalInt leader,
        int leaderEpoch,
        List<Integer> replicas,
        List<Integer> inSync) {
    /** In order of partition. */
    public static List<PartitionPlacement> allOf(MetadataResponseTopic topic, MetadataResponse cluster) {
        String name = String.valueOf(topic.name());
        Set<Integer> live =
                cluster.brokers().stream().map(MetadataResponseBroker::nodeId).collect(Collectors.toSet());
        return topic.partitions().stream()
                .sorted(Comparator.comparingInt(MetadataResponsePartition::partitionIndex))
                .map(partition -> new PartitionPlacement(
                        new TopicPartition(name, partition.partitionIndex()),
                        live.contains(partition.leaderId())
                                ? OptionalInt.of(partition.leaderId())
                                : OptionalInt.empty(),
                        partition.leaderEpoch(),
                        List.copyOf(partition.replicaNodes()),
                        List.copyOf(partition.isrNodes())))
                .toList();
    }

    /** Throws a retriable error while there is none. */
    public int requireLeader() {
        return leader.orElseThrow(() ->
                ClientErrors.refusalOf(ErrorCode.LEADER_NOT_AVAILABLE.code(), null, "ask about " + topicPartition));
    }
}
