package io.tideline.metadata.image;

import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.TopicRecord;
import io.tideline.metadata.topic.TopicConfig;
import io.tideline.metadata.topic.TopicOutcome;
import java.util.List;
import java.util.UUID;
import org.pcollections.TreePVector;

/** A topic and its partitions, by index. Its id is never used again, though its name may be. */
public record Topic(UUID id, String name, List<PartitionMetadata> partitions, TopicConfig config) {
    public Topic {
        // Free for a list that is already persistent, which lets a change to one partition share all the others.
        partitions = TreePVector.from(partitions);
    }

    /** The replication factor of its first partition, which a move can make differ from the others'. */
    public int replicaCount() {
        return partitions.get(0).origin().size();
    }

    public int minInSyncReplicas(PartitionMetadata partition, ClusterImage image) {
        return config.minInSyncReplicas(
                partition.origin().size(), image.settings().clusterDefaults());
    }

    public TopicOutcome.Done summary() {
        return summary(config);
    }

    /** Without its settings, which no short request to delete or grow many topics should bring back in its reply. */
    public TopicOutcome.Done briefSummary() {
        return summary(TopicConfig.DEFAULTS);
    }

    public TopicRecord encode() {
        TopicRecord.Builder topic = TopicRecord.newBuilder()
                .setTopicId(Ids.encode(id))
                .setName(name)
                .setConfig(config.encode());
        partitions.forEach(partition -> topic.addPartitions(partition.encode()));
        return topic.build();
    }

    static Topic decode(TopicRecord topic) {
        return new Topic(
                Ids.decode(topic.getTopicId()),
                topic.getName(),
                topic.getPartitionsList().stream()
                        .map(PartitionMetadata::decode)
                        .toList(),
                TopicConfig.decode(topic.getConfig()));
    }

    Topic with(int index, PartitionMetadata partition) {
        return new Topic(id, name, TreePVector.from(partitions).with(index, partition), config);
    }

    Topic plus(List<PartitionMetadata> added) {
        return new Topic(id, name, TreePVector.from(partitions).plusAll(added), config);
    }

    private TopicOutcome.Done summary(TopicConfig shown) {
        return new TopicOutcome.Done(name, id, partitions.size(), replicaCount(), shown);
    }
}
