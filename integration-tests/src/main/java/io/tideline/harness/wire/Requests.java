package io.tideline.harness.wire;

import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableReplicaAssignment;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopicConfig;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;

/** Requests about topics, filled in as a client would. */
public final class Requests {
    /** In place of a partition or replica count, leaves the choice to the cluster. */
    public static final int DEFAULT = -1;

    private static final int TIMEOUT_MS = 30_000;

    private Requests() {}

    /** Asks about the named topics without creating them. */
    public static MetadataRequestData metadata(String... topics) {
        return new MetadataRequestData()
                .setAllowAutoTopicCreation(false)
                .setTopics(Arrays.stream(topics)
                        .map(topic -> new MetadataRequestTopic().setName(topic))
                        .toList());
    }

    public static CreatableTopic topic(String name, int partitions, int replicas) {
        return new CreatableTopic().setName(name).setNumPartitions(partitions).setReplicationFactor((short) replicas);
    }

    /** A topic of one partition on the given nodes, led by the first. */
    public static CreatableTopic topicOn(String name, Integer... nodeIds) {
        CreatableTopic topic = topic(name, DEFAULT, DEFAULT);
        topic.assignments().add(new CreatableReplicaAssignment().setBrokerIds(List.of(nodeIds)));
        return topic;
    }

    public static CreatableTopic withConfig(CreatableTopic topic, String key, String value) {
        CreatableTopic copy = topic.duplicate();
        copy.configs().add(new CreatableTopicConfig().setName(key).setValue(value));
        return copy;
    }

    public static CreateTopicsRequestData create(CreatableTopic... topics) {
        CreateTopicsRequestData request = new CreateTopicsRequestData().setTimeoutMs(TIMEOUT_MS);
        for (CreatableTopic topic : topics) {
            request.topics().add(topic.duplicate());
        }
        return request;
    }

    public static DeleteTopicsRequestData delete(String topic, int version) {
        DeleteTopicsRequestData request = new DeleteTopicsRequestData().setTimeoutMs(TIMEOUT_MS);
        return version < 6
                ? request.setTopicNames(List.of(topic))
                : request.setTopics(List.of(new DeleteTopicState().setName(topic)));
    }

    public static ListOffsetsRequestData listOffset(String topic, int partition, long timestamp) {
        ListOffsetsPartition query =
                new ListOffsetsPartition().setPartitionIndex(partition).setTimestamp(timestamp);
        return new ListOffsetsRequestData()
                .setReplicaId(-1)
                .setTopics(List.of(new ListOffsetsTopic().setName(topic).setPartitions(List.of(query))));
    }
}
