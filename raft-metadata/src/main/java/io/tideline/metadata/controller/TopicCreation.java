package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.topic.NewTopic;
import io.tideline.metadata.topic.TopicConfig;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.metadata.topic.UserText;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.random.RandomGenerator;

/** Decides one call to create topics. Each topic stands or falls alone. */
final class TopicCreation {
    private static final int DEFAULT_REPLICAS = 3;

    private final Draft draft;
    private final CreateRequest request;
    private final RandomGenerator random;
    private final SortedSet<Integer> nodes;
    private int partitionsSoFar;

    private TopicCreation(ClusterImage image, Set<Integer> voters, CreateRequest request, RandomGenerator random) {
        this.draft = new Draft(image);
        this.request = request;
        this.random = random;
        // Nodes that are down count, or a topic made during an outage would have fewer replicas for good.
        this.nodes = new TreeSet<>(voters);
        image.nodes().forEach(node -> nodes.add(node.id()));
    }

    /** The reply has one outcome for each topic asked for, in their order. */
    static Decision<List<TopicOutcome>> decide(
            ClusterImage image, Set<Integer> voters, CreateRequest request, RandomGenerator random) {
        Map<String, TopicOutcome> settled = new HashMap<>();
        image.receipts(request.id()).forEach(done -> settled.put(done.name(), done));
        Set<String> seen = new HashSet<>();
        for (NewTopic topic : request.topics()) {
            if (!seen.add(topic.name())) {
                settled.put(topic.name(), repeated(topic.name()));
            }
        }

        TopicCreation creation = new TopicCreation(image, voters, request, random);
        List<TopicOutcome> outcomes = new ArrayList<>();
        for (NewTopic topic : request.topics()) {
            TopicOutcome known = settled.get(topic.name());
            outcomes.add(known != null ? known : creation.create(topic));
        }
        return new Decision<>(request.validateOnly() ? List.of() : creation.draft.records(), outcomes);
    }

    private TopicOutcome create(NewTopic asked) {
        ClusterImage image = draft.image();
        String name = asked.name();
        boolean assigned = !asked.assignments().isEmpty();
        int partitions = partitionCount(asked);
        int replicas = replicaCount(asked);
        Optional<Refusal> refusal = TopicChecks.name(image, name, request.internal())
                .or(() -> TopicChecks.partitions(image, name, partitions, partitionsSoFar))
                .or(() -> assigned
                        ? TopicChecks.assignment(image, nodes, asked)
                        : TopicChecks.replicas(image, nodes, name, replicas))
                .or(() -> TopicConfig.check(asked.configs(), replicas));
        if (refusal.isPresent()) {
            return new TopicOutcome.Refused(name, null, refusal.get());
        }

        OptionalInt inheritedMinIsr = request.defaults().minInSyncReplicas().stream()
                .map(minimum -> Math.min(minimum, replicas))
                .findAny();
        TopicConfig config = TopicConfig.of(asked.configs(), inheritedMinIsr);
        List<List<Integer>> assignment = assigned
                ? List.copyOf(new TreeMap<>(asked.assignments()).values())
                : Placement.assign(image, nodes, partitions, replicas);
        Topic topic = new Topic(Ids.random(random), name, Placement.start(image, assignment, config), config);
        draft.add(MetadataRecord.newBuilder()
                .setTopic(topic.encode().toBuilder().setRequestId(Ids.encode(request.id()))));
        partitionsSoFar += partitions;
        return new TopicOutcome.Done(name, request.validateOnly() ? null : topic.id(), partitions, replicas, config);
    }

    private int partitionCount(NewTopic topic) {
        if (!topic.assignments().isEmpty()) {
            return topic.assignments().size();
        }
        return topic.partitions() == NewTopic.DEFAULT ? request.defaults().partitions() : topic.partitions();
    }

    private int replicaCount(NewTopic topic) {
        if (!topic.assignments().isEmpty()) {
            return topic.assignments().getOrDefault(0, List.of()).size();
        }
        return topic.replicas() == NewTopic.DEFAULT
                ? request.defaults().replicas().orElse(Math.min(DEFAULT_REPLICAS, nodes.size()))
                : topic.replicas();
    }

    private static TopicOutcome repeated(String name) {
        String message = "The request names topic %s more than once. Name it once.".formatted(UserText.quote(name));
        return new TopicOutcome.Refused(name, null, new Refusal(ErrorCode.INVALID_REQUEST, message));
    }
}
