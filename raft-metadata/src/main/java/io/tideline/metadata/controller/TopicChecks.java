package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.topic.NewPartitions;
import io.tideline.metadata.topic.TopicLimits;
import io.tideline.metadata.topic.TopicNames;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.text.UserText;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The reasons to refuse a topic's name, or the count or assignment of new partitions. */
final class TopicChecks {
    private TopicChecks() {}

    static Optional<Refusal> name(ClusterImage image, String name, boolean internal) {
        return TopicNames.check(name)
                .or(() -> internal ? Optional.empty() : InternalTopic.checkCreation(name))
                .or(() -> image.topicCollidingWith(name).map(other -> taken(name, other.name())));
    }

    /** Looks at the counts alone, so that an absurd one is refused before any work is done for it. */
    static Optional<Refusal> partitions(
            ClusterImage image, String name, int count, int earlierInRequest, boolean internal) {
        String what = "Cannot create topic '%s' with %s partitions: ".formatted(name, count);
        if (count < 1 || count > TopicLimits.MAX_TOPIC_PARTITIONS) {
            return refuse(
                    ErrorCode.INVALID_PARTITIONS, what + "use from 1 to " + TopicLimits.MAX_TOPIC_PARTITIONS + ".");
        }
        return internal ? Optional.empty() : room(image, what, count, earlierInRequest);
    }

    /** Like {@link #partitions}, for the count that a topic is to grow to. */
    static Optional<Refusal> total(ClusterImage image, Topic topic, int total, int earlierInRequest) {
        String what = "Cannot grow topic '%s' to %s partitions: ".formatted(topic.name(), total);
        int present = topic.partitions().size();
        if (total <= present) {
            return refuse(
                    ErrorCode.INVALID_PARTITIONS,
                    what + "it already has %s. Ask for a greater total.".formatted(present));
        }
        if (total > TopicLimits.MAX_TOPIC_PARTITIONS) {
            return refuse(ErrorCode.INVALID_PARTITIONS, what + "use at most " + TopicLimits.MAX_TOPIC_PARTITIONS + ".");
        }
        return room(image, what, total - present, earlierInRequest);
    }

    static Optional<Refusal> replicas(ClusterImage image, Set<Integer> nodes, String name, int count) {
        return placeable(image, nodes, "Cannot create topic '%s' with %s replicas: ".formatted(name, count), count);
    }

    static Optional<Refusal> assignment(ClusterImage image, Set<Integer> nodes, TopicSpec topic) {
        String what = "Cannot create topic '%s': ".formatted(topic.name());
        if (topic.partitions() != TopicSpec.DEFAULT || topic.replicas() != TopicSpec.DEFAULT) {
            return refuse(
                    ErrorCode.INVALID_REQUEST,
                    what + "it has both an assignment and a partition or replica count. Give one or the other.");
        }
        int expected = topic.assignments().getOrDefault(0, List.of()).size();
        return IntStream.range(0, topic.assignments().size())
                .mapToObj(index ->
                        assigned(image, nodes, what, index, topic.assignments().get(index), expected))
                .flatMap(Optional::stream)
                .findFirst();
    }

    /** Takes a total that has passed {@link #total}. */
    static Optional<Refusal> addedReplicas(ClusterImage image, Set<Integer> nodes, Topic topic, NewPartitions asked) {
        String what = "Cannot add partitions to topic '%s': ".formatted(topic.name());
        List<List<Integer>> assignments = asked.assignments();
        if (assignments == null) {
            return placeable(image, nodes, what, topic.replicaCount());
        }
        int present = topic.partitions().size();
        if (assignments.size() != asked.total() - present) {
            return refuse(
                    ErrorCode.INVALID_REPLICA_ASSIGNMENT,
                    what
                            + "the request adds %s and assigns %s. Assign each new partition, and no others."
                                    .formatted(asked.total() - present, assignments.size()));
        }
        return IntStream.range(present, asked.total())
                .mapToObj(index ->
                        assigned(image, nodes, what, index, assignments.get(index - present), topic.replicaCount()))
                .flatMap(Optional::stream)
                .findFirst();
    }

    static Refusal unknown(String name) {
        return new Refusal(
                ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, "Topic %s does not exist.".formatted(UserText.quote(name)));
    }

    static Refusal repeated(String name) {
        return new Refusal(
                ErrorCode.INVALID_REQUEST,
                "The request names topic %s more than once. Name it once.".formatted(UserText.quote(name)));
    }

    private static Optional<Refusal> room(ClusterImage image, String what, int count, int earlierInRequest) {
        if (earlierInRequest + count > TopicLimits.MAX_NEW_PARTITIONS) {
            return refuse(
                    ErrorCode.INVALID_PARTITIONS,
                    what
                            + "one request may create %s in all. Ask for this topic in another."
                                    .formatted(TopicLimits.MAX_NEW_PARTITIONS));
        }
        if (image.partitionCount() + count > TopicLimits.MAX_CLUSTER_PARTITIONS) {
            return refuse(
                    ErrorCode.INVALID_PARTITIONS,
                    what
                            + "the cluster has %s and its limit is %s. Use fewer, or delete a topic."
                                    .formatted(image.partitionCount(), TopicLimits.MAX_CLUSTER_PARTITIONS));
        }
        return Optional.empty();
    }

    private static Optional<Refusal> placeable(ClusterImage image, Set<Integer> nodes, String what, int count) {
        int most = Math.min(nodes.size(), TopicLimits.MAX_REPLICAS);
        if (count > nodes.size()) {
            return refuse(
                    ErrorCode.INVALID_REPLICATION_FACTOR,
                    what
                            + "the cluster has %s %s. Use at most %s or add nodes."
                                    .formatted(nodes.size(), nodes.size() == 1 ? "node" : "nodes", most));
        }
        if (count < 1 || count > most) {
            return refuse(ErrorCode.INVALID_REPLICATION_FACTOR, what + "use from 1 to " + most + ".");
        }
        if (nodes.stream().noneMatch(image::isLive)) {
            return refuse(ErrorCode.INVALID_REPLICATION_FACTOR, what + "no node is live. Start one and try again.");
        }
        return Optional.empty();
    }

    private static Optional<Refusal> assigned(
            ClusterImage image,
            Set<Integer> nodes,
            String what,
            int index,
            @Nullable List<Integer> replicas,
            int expected) {
        return faultIn(image, nodes, replicas, expected)
                .flatMap(fault ->
                        refuse(ErrorCode.INVALID_REPLICA_ASSIGNMENT, what + "partition " + index + " " + fault));
    }

    private static Optional<String> faultIn(
            ClusterImage image, Set<Integer> nodes, @Nullable List<Integer> replicas, int expected) {
        if (replicas == null) {
            return Optional.of("is missing from the assignment. Number the partitions from 0 without gaps.");
        }
        Optional<String> fault = faultInReplicas(nodes, replicas);
        if (fault.isPresent()) {
            return fault;
        }
        if (replicas.size() != expected) {
            return Optional.of("has %s replicas and partition 0 has %s. Give all the same number."
                    .formatted(replicas.size(), expected));
        }
        return replicas.stream().anyMatch(image::isLive)
                ? Optional.empty()
                : Optional.of("has only nodes that are down, %s. Start one or choose another.".formatted(replicas));
    }

    private static Refusal taken(String name, String existing) {
        return name.equals(existing)
                ? new Refusal(ErrorCode.TOPIC_ALREADY_EXISTS, "Topic '%s' already exists.".formatted(name))
                : new Refusal(
                        ErrorCode.INVALID_TOPIC_EXCEPTION,
                        "Cannot create topic '%s': it differs from topic '%s' only in '.' and '_', which metric names do not tell apart. Choose another name."
                                .formatted(name, existing));
    }

    private static Optional<Refusal> refuse(ErrorCode error, String message) {
        return Optional.of(new Refusal(error, message));
    }

    static Optional<Refusal> partition(ClusterImage image, String name, int index) {
        Topic topic = image.topic(name).orElse(null);
        if (topic == null) {
            return Optional.of(unknown(name));
        }
        return index >= 0 && index < topic.partitions().size()
                ? Optional.empty()
                : refuse(
                        ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, "Topic '%s' has no partition %s.".formatted(name, index));
    }

    static Optional<String> faultInReplicas(Set<Integer> nodes, List<Integer> replicas) {
        if (replicas.isEmpty() || replicas.size() > TopicLimits.MAX_REPLICAS) {
            return Optional.of(
                    "has %s replicas. Give it from 1 to %s.".formatted(replicas.size(), TopicLimits.MAX_REPLICAS));
        }
        for (int node : replicas) {
            if (!nodes.contains(node)) {
                return Optional.of(
                        "names node %s, which is not in the cluster. Choose from %s.".formatted(node, nodes));
            }
            if (replicas.indexOf(node) != replicas.lastIndexOf(node)) {
                return Optional.of("names node %s twice. Put each replica on a different node.".formatted(node));
            }
        }
        return Optional.empty();
    }
}
