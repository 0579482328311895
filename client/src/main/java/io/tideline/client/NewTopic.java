package io.tideline.client;

import io.tideline.protocol.ArgumentChecks;
import io.tideline.protocol.message.CreateTopicsRequest.CreatableTopic;
import io.tideline.protocol.message.CreateTopicsRequest.CreatableTopicConfig;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** A topic to create. What is not set is left to the cluster. It is immutable: each {@code with} method returns a copy. */
public final class NewTopic {
    private static final int DEFAULT = -1;

    private final String name;
    private final int partitions;
    private final int replicas;
    private final Map<String, String> configs;

    private NewTopic(String name, int partitions, int replicas, Map<String, String> configs) {
        this.name = name;
        this.partitions = partitions;
        this.replicas = replicas;
        this.configs = configs;
    }

    /** With the cluster's defaults. */
    public static NewTopic named(String name) {
        return new NewTopic(ArgumentChecks.name("A topic's name", name), DEFAULT, DEFAULT, Map.of());
    }

    /** The number of partitions, which can later grow but not shrink. */
    public NewTopic withPartitions(int count) {
        return new NewTopic(
                name,
                ArgumentChecks.between("The number of partitions", count, 1, Integer.MAX_VALUE),
                replicas,
                configs);
    }

    /** The number of copies of each partition. */
    public NewTopic withReplicas(int count) {
        return new NewTopic(
                name, partitions, ArgumentChecks.between("The number of replicas", count, 1, Short.MAX_VALUE), configs);
    }

    /** A setting under Kafka's name, such as {@code retention.ms}. */
    public NewTopic withConfig(String setting, String value) {
        Map<String, String> more = new TreeMap<>(configs);
        more.put(setting, Objects.requireNonNull(value, "value"));
        return new NewTopic(name, partitions, replicas, more);
    }

    CreatableTopic toWire() {
        return new CreatableTopic(
                name,
                partitions,
                (short) replicas,
                List.of(),
                configs.entrySet().stream()
                        .map(config -> new CreatableTopicConfig(config.getKey(), config.getValue()))
                        .toList());
    }
}
