package io.tideline.client;

import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.admin.AdminCalls;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeConfigsRequest;
import io.tideline.protocol.message.DescribeConfigsRequest.DescribeConfigsResource;
import io.tideline.protocol.message.DescribeConfigsResponse;
import io.tideline.protocol.message.DescribeConfigsResponse.DescribeConfigsResult;
import io.tideline.protocol.message.IncrementalAlterConfigsRequest;
import io.tideline.protocol.message.IncrementalAlterConfigsRequest.AlterConfigsResource;
import io.tideline.protocol.message.IncrementalAlterConfigsRequest.AlterableConfig;
import io.tideline.protocol.message.IncrementalAlterConfigsResponse;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Settings, under Kafka's names. A change takes effect without a restart, and leaves other settings as they are. */
public final class ConfigAdmin {
    /**
     * One setting.
     *
     * @param name its name
     * @param value null if it has none, or is secret
     * @param source where the value comes from
     */
    public record Config(String name, @Nullable String value, Source source) {}

    /** Where a value comes from. Each overrides those after it. */
    public enum Source {
        /** Set for the topic. */
        TOPIC,
        /** Set live for the node. */
        NODE,
        /** Set live for every node. */
        CLUSTER,
        /** The node's file. */
        FILE,
        /** Set nowhere. */
        DEFAULT
    }

    private static final byte TOPIC_TYPE = 2;
    private static final byte NODE_TYPE = 4;
    private static final String EVERY_NODE = "";
    private static final byte SET = 0;
    private static final byte DELETE = 1;

    private final AdminCalls calls;

    ConfigAdmin(AdminCalls calls) {
        this.calls = calls;
    }

    /** Every setting of a topic, by name. */
    public CompletableFuture<List<Config>> ofTopic(String topic) {
        return calls.run(
                "read the settings of topic '" + topic + "'",
                () -> calls.ask(Apis.DESCRIBE_CONFIGS, describe(TOPIC_TYPE, topic))
                        .thenApply(response -> response.results().get(0))
                        .thenCompose(result -> calls.checkTopic(
                                        topic, result.errorCode(), result.errorMessage(), "read the settings of")
                                .thenApply(exists -> configsIn(result))));
    }

    /** Every setting of a live node, by name. */
    public CompletableFuture<List<Config>> ofNode(int nodeId) {
        String task = "read the settings of node " + nodeId;
        return calls.run(
                task,
                () -> requireLive(nodeId, task)
                        .thenCompose(live ->
                                calls.ask(nodeId, Apis.DESCRIBE_CONFIGS, describe(NODE_TYPE, Integer.toString(nodeId))))
                        .thenApply(response -> checkedConfigsIn(response, task)));
    }

    /** The settings that are set live for every node, by name. */
    public CompletableFuture<List<Config>> ofCluster() {
        String task = "read the cluster's settings";
        return calls.run(
                task,
                () -> calls.ask(Apis.DESCRIBE_CONFIGS, describe(NODE_TYPE, EVERY_NODE))
                        .thenApply(response -> checkedConfigsIn(response, task)));
    }

    /** Sets some of a topic's settings and returns others to their defaults, all or none. */
    public CompletableFuture<Void> alterTopic(String topic, Map<String, String> set, Collection<String> reset) {
        IncrementalAlterConfigsRequest request = alter(TOPIC_TYPE, topic, set, reset);
        return calls.run(
                "alter topic '" + topic + "'",
                () -> calls.change(Apis.INCREMENTAL_ALTER_CONFIGS, request)
                        .thenApply(response -> response.responses().get(0))
                        .thenCompose(
                                result -> calls.checkTopic(topic, result.errorCode(), result.errorMessage(), "alter")));
    }

    /** The same for every node, present and future. */
    public CompletableFuture<Void> alterCluster(Map<String, String> set, Collection<String> reset) {
        IncrementalAlterConfigsRequest request = alter(NODE_TYPE, EVERY_NODE, set, reset);
        String task = "alter the cluster's settings";
        return calls.run(
                task,
                () -> calls.change(Apis.INCREMENTAL_ALTER_CONFIGS, request)
                        .thenAccept(response -> check(response, task)));
    }

    /** The same for one live node, whose own value comes before that for every node. */
    public CompletableFuture<Void> alterNode(int nodeId, Map<String, String> set, Collection<String> reset) {
        IncrementalAlterConfigsRequest request = alter(NODE_TYPE, Integer.toString(nodeId), set, reset);
        String task = "alter the settings of node " + nodeId;
        return calls.run(
                task,
                () -> requireLive(nodeId, task)
                        .thenCompose(live ->
                                AdminCalls.neverRepeated(calls.ask(nodeId, Apis.INCREMENTAL_ALTER_CONFIGS, request)))
                        .thenAccept(response -> check(response, task)));
    }

    private CompletableFuture<Void> requireLive(int nodeId, String task) {
        return calls.cluster().thenAccept(cluster -> {
            if (cluster.response().brokers().stream().noneMatch(node -> node.nodeId() == nodeId)) {
                throw ClientErrors.refusal(
                        ErrorCode.BROKER_NOT_AVAILABLE,
                        "Cannot %s: it is down, or there is no such node.".formatted(task));
            }
        });
    }

    private static void check(IncrementalAlterConfigsResponse response, String task) {
        response.responses().forEach(result -> AdminCalls.checkChange(result.errorCode(), result.errorMessage(), task));
    }

    private static List<Config> checkedConfigsIn(DescribeConfigsResponse response, String task) {
        DescribeConfigsResult result = response.results().get(0);
        ClientErrors.check(result.errorCode(), result.errorMessage(), task);
        return configsIn(result);
    }

    private static DescribeConfigsRequest describe(byte type, String name) {
        return new DescribeConfigsRequest(List.of(new DescribeConfigsResource(type, name, null)), false, false);
    }

    private static IncrementalAlterConfigsRequest alter(
            byte type, String name, Map<String, String> set, Collection<String> reset) {
        List<AlterableConfig> changes = Stream.concat(
                        set.entrySet().stream()
                                .map(config -> new AlterableConfig(config.getKey(), SET, config.getValue())),
                        reset.stream().map(config -> new AlterableConfig(config, DELETE, null)))
                .toList();
        return new IncrementalAlterConfigsRequest(List.of(new AlterConfigsResource(type, name, changes)), false);
    }

    private static List<Config> configsIn(DescribeConfigsResult result) {
        return result.configs().stream()
                .map(config -> new Config(config.name(), config.value(), sourceOf(config.configSource())))
                .sorted(Comparator.comparing(Config::name))
                .toList();
    }

    private static Source sourceOf(byte code) {
        return switch (code) {
            case 1 -> Source.TOPIC;
            case 2 -> Source.NODE;
            case 3 -> Source.CLUSTER;
            case 4 -> Source.FILE;
            default -> Source.DEFAULT;
        };
    }
}
