package io.tideline.client;

import io.tideline.client.internal.admin.AdminCalls;
import io.tideline.client.internal.admin.PartitionPlacement;
import io.tideline.protocol.IdText;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.CreatePartitionsRequest;
import io.tideline.protocol.message.CreatePartitionsRequest.CreatePartitionsTopic;
import io.tideline.protocol.message.CreateTopicsRequest;
import io.tideline.protocol.message.CreateTopicsRequest.CreatableTopic;
import io.tideline.protocol.message.DeleteTopicsRequest;
import io.tideline.protocol.message.DeleteTopicsRequest.DeleteTopicState;
import io.tideline.protocol.message.MetadataResponse;
import io.tideline.protocol.message.MetadataResponse.MetadataResponseTopic;
import io.tideline.protocol.wire.Message;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;

/** Topics. A call that names one which does not exist fails with an {@link UnknownTopicException}. */
public final class TopicAdmin {
    /**
     * A topic as one node sees it.
     *
     * @param name its name
     * @param id as Kafka's tools show it; a topic that is made again gets another
     * @param internal whether the cluster keeps it for itself
     * @param partitions in order
     */
    public record Topic(String name, String id, boolean internal, List<Partition> partitions) {
        /** The names of its partitions, say to assign them. */
        public List<TopicPartition> topicPartitions() {
            return partitions.stream().map(Partition::topicPartition).toList();
        }
    }

    /**
     * Where a partition is, by node id.
     *
     * @param topicPartition its name
     * @param leader empty while it has none
     * @param leaderEpoch grows with each change of leader
     * @param replicas the preferred leader first
     * @param inSync those of them that have every committed record
     */
    public record Partition(
            TopicPartition topicPartition,
            OptionalInt leader,
            int leaderEpoch,
            List<Integer> replicas,
            List<Integer> inSync) {
        /** The node to which leadership returns. */
        public int preferredLeader() {
            return replicas.get(0);
        }

        /** The replicas that are down or behind. */
        public List<Integer> outOfSync() {
            return replicas.stream().filter(node -> !inSync.contains(node)).toList();
        }
    }

    private final AdminCalls calls;

    TopicAdmin(AdminCalls calls) {
        this.calls = calls;
    }

    /** Fails with a {@link RefusedException} named {@code TOPIC_ALREADY_EXISTS} if it does. */
    public CompletableFuture<Void> create(NewTopic topic) {
        CreatableTopic wanted = topic.toWire();
        String task = "create topic '" + wanted.name() + "'";
        return calls.run(
                task,
                () -> calls.change(
                                Apis.CREATE_TOPICS,
                                new CreateTopicsRequest(List.of(wanted), calls.nodesTimeoutMillis(), false))
                        .thenAccept(response -> response.topics()
                                .forEach(result ->
                                        AdminCalls.checkChange(result.errorCode(), result.errorMessage(), task))));
    }

    /** All of them by name, internal ones included. */
    public CompletableFuture<List<Topic>> list() {
        return calls.run(
                "list the topics",
                () -> calls.allTopics()
                        .thenApply(cluster -> cluster.topics().stream()
                                .map(topic -> topicOf(topic, cluster))
                                .sorted(Comparator.comparing(Topic::name))
                                .toList()));
    }

    /** One of them. */
    public CompletableFuture<Topic> describe(String name) {
        return calls.run(
                "describe topic '" + name + "'",
                () -> calls.topics(List.of(name))
                        .thenApply(cluster -> topicOf(cluster.topics().get(0), cluster)));
    }

    /** Adds partitions until there are this many. Keys then map to other partitions than before. */
    public CompletableFuture<Void> grow(String name, int partitionCount) {
        CreatePartitionsRequest request = new CreatePartitionsRequest(
                List.of(new CreatePartitionsTopic(name, partitionCount, null)), calls.nodesTimeoutMillis(), false);
        return calls.run(
                "grow topic '" + name + "'",
                () -> calls.change(Apis.CREATE_PARTITIONS, request)
                        .thenApply(response -> response.results().get(0))
                        .thenCompose(
                                result -> calls.checkTopic(name, result.errorCode(), result.errorMessage(), "grow")));
    }

    /** Deletes it, with its records and every group's offsets for it. */
    public CompletableFuture<Void> delete(String name) {
        DeleteTopicsRequest request = DeleteTopicsRequest.builder()
                .topics(List.of(new DeleteTopicState(name, Message.NO_UUID)))
                .timeoutMs(calls.nodesTimeoutMillis())
                .build();
        return calls.run(
                "delete topic '" + name + "'",
                () -> calls.change(Apis.DELETE_TOPICS, request)
                        .thenApply(response -> response.responses().get(0))
                        .thenCompose(
                                result -> calls.checkTopic(name, result.errorCode(), result.errorMessage(), "delete")));
    }

    private static Topic topicOf(MetadataResponseTopic topic, MetadataResponse cluster) {
        return new Topic(
                String.valueOf(topic.name()),
                IdText.of(topic.topicId()),
                topic.isInternal(),
                PartitionPlacement.allOf(topic, cluster).stream()
                        .map(one -> new Partition(
                                one.topicPartition(), one.leader(), one.leaderEpoch(), one.replicas(), one.inSync()))
                        .toList());
    }
}
