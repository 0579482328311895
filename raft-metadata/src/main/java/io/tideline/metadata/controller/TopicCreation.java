package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.topic.TopicConfig;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.protocol.Refusal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Decides one call to create topics. Each topic succeeds or fails by itself. */
final class TopicCreation {
    static final int DEFAULT_REPLICAS = 3;

    private final DecisionBuilder draft;
    private final FeatureGate gate;
    private final CreateRequest request;
    private final RandomGenerator random;
    private final SortedSet<Integer> nodes;
    private int partitionsSoFar;

    private TopicCreation(
            ClusterImage image, FeatureGate gate, Set<Integer> voters, CreateRequest request, RandomGenerator random) {
        this.draft = new DecisionBuilder(image);
        this.gate = gate;
        this.request = request;
        this.random = random;
        this.nodes = TopicCalls.nodes(image, voters);
    }

    /** The reply has one outcome for each topic asked for, in their order. */
    static Decision<List<TopicOutcome>> decide(
            ClusterImage image, FeatureGate gate, Set<Integer> voters, CreateRequest request, RandomGenerator random) {
        TopicCreation creation = new TopicCreation(image, gate, voters, request, random);
        List<TopicOutcome> outcomes = TopicCalls.decideEach(
                request.topics(), TopicSpec::name, image.receipts(request.id()), creation::create);
        return new Decision<>(request.validateOnly() ? List.of() : creation.draft.records(), outcomes);
    }

    private TopicOutcome create(TopicSpec asked) {
        ClusterImage image = draft.image();
        String name = asked.name();
        boolean assigned = !asked.assignments().isEmpty();
        int partitions = partitionCount(asked);
        int replicas = replicaCount(asked);
        Map<String, @Nullable String> settings =
                request.internal() ? TopicConfig.withMinimumAtMost(asked.configs(), replicas) : asked.configs();
        Optional<Refusal> refusal = TopicChecks.name(image, name, request.internal())
                .or(() -> TopicChecks.partitions(image, name, partitions, partitionsSoFar, request.internal()))
                .or(() -> assigned
                        ? TopicChecks.assignment(image, nodes, asked)
                        : TopicChecks.replicas(image, nodes, name, replicas))
                .or(() -> TopicConfig.DEFAULTS.checkChange(
                        settings, replicas, image.settings().clusterDefaults()))
                .or(() -> gate.checkTopicSettings(settings.keySet()));
        if (refusal.isPresent()) {
            return new TopicOutcome.Refused(name, null, refusal.get());
        }

        OptionalInt inheritedMinIsr = request.defaults().minInSyncReplicas().stream()
                .map(minimum -> Math.min(minimum, replicas))
                .findAny();
        TopicConfig config = TopicConfig.of(settings, inheritedMinIsr);
        if (!assigned
                && asked.replicas() == TopicSpec.DEFAULT
                && request.defaults().replicas().isEmpty()) {
            config = config.withDefaultReplicas();
        }
        List<List<Integer>> assignment = assigned
                ? List.copyOf(new TreeMap<>(asked.assignments()).values())
                : Capacities.assign(image, nodes, List.of(), partitions, replicas);
        // Internal topics are exempt, or whoever filled the cluster first would keep everyone from using groups and
        // transactions.
        refusal = request.internal()
                ? Optional.empty()
                : Capacities.checkNew(
                        image, "Cannot create topic '%s' with %s partitions: ".formatted(name, partitions), assignment);
        if (refusal.isPresent()) {
            return new TopicOutcome.Refused(name, null, refusal.get());
        }
        Topic topic = new Topic(Ids.random(random), name, Placement.start(image, assignment, config, assigned), config);
        draft.add(MetadataRecord.newBuilder()
                .setTopic(topic.encode().toBuilder().setRequestId(Ids.encode(request.id()))));
        partitionsSoFar += partitions;
        return new TopicOutcome.Done(name, request.validateOnly() ? null : topic.id(), partitions, replicas, config);
    }

    private int partitionCount(TopicSpec topic) {
        if (!topic.assignments().isEmpty()) {
            return topic.assignments().size();
        }
        return topic.partitions() == TopicSpec.DEFAULT ? request.defaults().partitions() : topic.partitions();
    }

    private int replicaCount(TopicSpec topic) {
        if (!topic.assignments().isEmpty()) {
            return topic.assignments().getOrDefault(0, List.of()).size();
        }
        return topic.replicas() == TopicSpec.DEFAULT
                ? request.defaults().replicas().orElse(Math.min(DEFAULT_REPLICAS, nodes.size()))
                : topic.replicas();
    }
}
