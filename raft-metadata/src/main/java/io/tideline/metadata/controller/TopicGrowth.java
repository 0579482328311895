package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.records.TopicGrowthRecord;
import io.tideline.metadata.topic.NewPartitions;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.protocol.Refusal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;

/** Decides one call to add partitions to topics. Each topic succeeds or fails by itself. */
final class TopicGrowth {
    private final DecisionBuilder draft;
    private final PartitionCreationRequest request;
    private final SortedSet<Integer> nodes;
    private int partitionsSoFar;

    private TopicGrowth(ClusterImage image, Set<Integer> voters, PartitionCreationRequest request) {
        this.draft = new DecisionBuilder(image);
        this.request = request;
        this.nodes = TopicCalls.nodes(image, voters);
    }

    /** The reply has one outcome for each topic asked for, in their order. */
    static Decision<List<TopicOutcome>> decide(
            ClusterImage image, Set<Integer> voters, PartitionCreationRequest request) {
        TopicGrowth growth = new TopicGrowth(image, voters, request);
        List<TopicOutcome> outcomes = TopicCalls.decideEach(
                request.topics(), NewPartitions::topic, image.receipts(request.id()), growth::grow);
        return new Decision<>(request.validateOnly() ? List.of() : growth.draft.records(), outcomes);
    }

    private TopicOutcome grow(NewPartitions asked) {
        ClusterImage image = draft.image();
        String name = asked.topic();
        Topic topic = image.topic(name).orElse(null);
        if (topic == null) {
            return new TopicOutcome.Refused(name, null, TopicChecks.unknown(name));
        }
        Optional<Refusal> refusal = InternalTopic.checkGrowth(name)
                .or(() -> TopicChecks.total(image, topic, asked.total(), partitionsSoFar))
                .or(() -> TopicChecks.addedReplicas(image, nodes, topic, asked));
        if (refusal.isPresent()) {
            return new TopicOutcome.Refused(name, null, refusal.get());
        }

        int added = asked.total() - topic.partitions().size();
        List<List<Integer>> assignment = Objects.requireNonNullElseGet(
                asked.assignments(),
                () -> Capacities.assign(image, nodes, topic.partitions(), added, topic.replicaCount()));
        refusal = Capacities.checkNew(
                image, "Cannot grow topic '%s' to %s partitions: ".formatted(name, asked.total()), assignment);
        if (refusal.isPresent()) {
            return new TopicOutcome.Refused(name, null, refusal.get());
        }
        TopicGrowthRecord.Builder record = TopicGrowthRecord.newBuilder()
                .setTopicId(Ids.encode(topic.id()))
                .setFirstIndex(topic.partitions().size())
                .setRequestId(Ids.encode(request.id()));
        Placement.start(image, assignment, topic.config(), asked.assignments() != null)
                .forEach(partition -> record.addPartitions(
                        partition.encode().toBuilder().setLeaderEpoch(RecoveredImage.firstLeaderEpoch(image))));
        draft.add(MetadataRecord.newBuilder().setTopicGrowth(record));
        partitionsSoFar += added;
        return draft.image().topic(topic.id()).orElseThrow().briefSummary();
    }
}
