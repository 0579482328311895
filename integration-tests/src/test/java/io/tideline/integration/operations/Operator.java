package io.tideline.integration.operations;

import static io.tideline.harness.process.Wait.waitFor;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.PartitionReassignment;
import org.apache.kafka.clients.admin.ReplicaInfo;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;

/** Kafka's admin client, with each call waited for. A refusal is thrown as the client's own exception. */
final class Operator implements AutoCloseable {
    static final ConfigResource EVERY_NODE = new ConfigResource(ConfigResource.Type.BROKER, "");

    private final Admin admin;

    Operator(String bootstrapServers) {
        this.admin = Admin.create(Map.of("bootstrap.servers", bootstrapServers, "retry.backoff.ms", 10));
    }

    static ConfigResource ofTopic(String name) {
        return new ConfigResource(ConfigResource.Type.TOPIC, name);
    }

    static ConfigResource ofNode(int id) {
        return new ConfigResource(ConfigResource.Type.BROKER, Integer.toString(id));
    }

    static AlterConfigOp op(AlterConfigOp.OpType type, String name, String value) {
        return new AlterConfigOp(new ConfigEntry(name, value), type);
    }

    static <T> T result(KafkaFuture<T> call) {
        try {
            return call.toCompletionStage().toCompletableFuture().join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof KafkaException refusal ? refusal : e;
        }
    }

    Admin admin() {
        return admin;
    }

    void alter(ConfigResource resource, AlterConfigOp... edits) {
        result(admin.incrementalAlterConfigs(Map.of(resource, List.of(edits))).all());
    }

    void set(ConfigResource resource, String name, Object value) {
        alter(resource, op(AlterConfigOp.OpType.SET, name, value.toString()));
    }

    void unset(ConfigResource resource, String name) {
        alter(resource, op(AlterConfigOp.OpType.DELETE, name, null));
    }

    Config settings(ConfigResource resource) {
        return result(admin.describeConfigs(List.of(resource), new DescribeConfigsOptions().includeSynonyms(true))
                        .all())
                .get(resource);
    }

    /** Kafka answers a change before its brokers have heard of it. */
    ConfigEntry awaitSetting(ConfigResource resource, String name, Object value) {
        return waitFor(name + " to be " + value)
                .until(
                        () -> settings(resource).get(name),
                        entry -> entry != null && value.toString().equals(entry.value()));
    }

    /** Moves the first partition, as do the other methods that take only a topic. */
    void move(String topic, Integer... target) {
        reassign(new TopicPartition(topic, 0), Optional.of(new NewPartitionReassignment(List.of(target))));
    }

    void cancelMove(String topic) {
        reassign(new TopicPartition(topic, 0), Optional.empty());
    }

    void reassign(TopicPartition partition, Optional<NewPartitionReassignment> plan) {
        result(admin.alterPartitionReassignments(Map.of(partition, plan)).all());
    }

    Optional<PartitionReassignment> moveOf(String topic) {
        return Optional.ofNullable(
                result(admin.listPartitionReassignments().reassignments()).get(new TopicPartition(topic, 0)));
    }

    void elect(ElectionType type, String topic) {
        TopicPartition partition = new TopicPartition(topic, 0);
        result(admin.electLeaders(type, Set.of(partition)).partitions())
                .get(partition)
                .ifPresent(refusal -> {
                    throw (KafkaException) refusal;
                });
    }

    /** What a node's disk holds of the first partition, if it has a replica. */
    Optional<Long> bytesOn(int node, String topic) {
        return result(admin.describeLogDirs(List.of(node)).allDescriptions()).get(node).values().stream()
                .map(folder -> folder.replicaInfos().get(new TopicPartition(topic, 0)))
                .filter(Objects::nonNull)
                .map(ReplicaInfo::size)
                .findAny();
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
