package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.records.NodeStateRecord;
import io.tideline.metadata.records.PartitionRecord;
import io.tideline.protocol.PartitionId;
import java.util.ArrayList;
import java.util.List;

/** A decision being made: its records so far, and the image they lead to. */
final class DecisionBuilder {
    private final List<MetadataRecord> records = new ArrayList<>();
    private ClusterImage image;

    DecisionBuilder(ClusterImage image) {
        this.image = image;
    }

    ClusterImage image() {
        return image;
    }

    List<MetadataRecord> records() {
        return records;
    }

    void add(MetadataRecord.Builder builder) {
        MetadataRecord record = builder.build();
        ClusterImage next = image.with(record);
        RecordInvariants.check(image, record, next);
        image = next;
        records.add(record);
    }

    void change(PartitionId id, PartitionMetadata next) {
        add(MetadataRecord.newBuilder()
                .setPartition(PartitionRecord.newBuilder()
                        .setTopicId(Ids.encode(id.topicId()))
                        .setIndex(id.index())
                        .setState(next.encode())));
    }

    void change(int nodeId, NodeState next) {
        add(MetadataRecord.newBuilder()
                .setNodeState(NodeStateRecord.newBuilder().setNodeId(nodeId).setState(next.encode())));
    }

    PartitionMetadata partition(PartitionId id) {
        return image.partition(id).orElseThrow();
    }

    Topic topicOf(PartitionId id) {
        return image.topic(id.topicId()).orElseThrow();
    }

    <R> Decision<R> reply(R reply) {
        return new Decision<>(records, reply);
    }
}
