package io.tideline.metadata.image;

import io.tideline.metadata.topic.TopicKey;
import io.tideline.metadata.topic.TopicNames;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.Refusal;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The topics in which coordinators keep their state. Clients may read them, and only nodes change them. */
public enum InternalTopic {
    OFFSETS("__consumer_offsets", "groups", "their offsets"),
    TRANSACTIONS("__transaction_state", "transactional producers", "their transactions");

    /** Small, because the part that is not yet compacted bounds how long a new coordinator loads. */
    private static final int SEGMENT_BYTES = 16 << 20;

    private final String topicName;
    private final String owners;
    private final String contents;

    InternalTopic(String topicName, String owners, String contents) {
        this.topicName = topicName;
        this.owners = owners;
        this.contents = contents;
    }

    public static Optional<InternalTopic> named(String name) {
        return name.startsWith("__")
                ? Stream.of(values())
                        .filter(topic -> topic.topicName.equals(name))
                        .findAny()
                : Optional.empty();
    }

    public String topicName() {
        return topicName;
    }

    /** Where a group or a transactional id lives. It is Kafka's choice, on which tools rely. */
    public static PartitionId partitionOf(String key, Topic topic) {
        int hash = key.hashCode();
        return new PartitionId(
                topic.id(),
                (hash == Integer.MIN_VALUE ? 0 : Math.abs(hash))
                        % topic.partitions().size());
    }

    /** The topic as a node asks for it. Its counts are left to that call's {@code TopicDefaults}. */
    public TopicSpec definition() {
        return definition(OptionalInt.empty());
    }

    /** The minimum is lowered to the replica count if it is above that. */
    public TopicSpec definition(OptionalInt minInSyncReplicas) {
        Map<String, @Nullable String> settings = new TreeMap<>();
        settings.put(TopicKey.CLEANUP_POLICY.name(), "compact");
        settings.put(TopicKey.SEGMENT_BYTES.name(), Integer.toString(SEGMENT_BYTES));
        minInSyncReplicas.ifPresent(
                minimum -> settings.put(TopicKey.MIN_IN_SYNC_REPLICAS.name(), Integer.toString(minimum)));
        return new TopicSpec(topicName, TopicSpec.DEFAULT, TopicSpec.DEFAULT, Map.of(), settings);
    }

    /** Why a client cannot create a topic of this name, if it is one of these or would keep one out. */
    public static Optional<Refusal> checkCreation(String name) {
        return refuse(
                        name,
                        "create",
                        topic -> "the cluster creates it when %s first need it. Choose another name."
                                .formatted(topic.owners))
                .or(() -> Stream.of(values())
                        .filter(topic -> TopicNames.collisionKey(name).equals(TopicNames.collisionKey(topic.topicName)))
                        .findAny()
                        .map(topic -> new Refusal(
                                ErrorCode.INVALID_TOPIC_EXCEPTION,
                                "Cannot create topic '%s': it differs from the internal topic '%s' only in '.' and '_'. Choose another name."
                                        .formatted(name, topic.topicName))));
    }

    public static Optional<Refusal> checkDeletion(String name) {
        return refuse(
                name,
                "delete",
                topic -> "%s would lose %s. Leave it as it is.".formatted(topic.owners, topic.contents));
    }

    public static Optional<Refusal> checkGrowth(String name) {
        return refuse(
                name,
                "add partitions to",
                topic -> "%s are placed in it by hash, so they would lose %s. Leave it as it is."
                        .formatted(topic.owners, topic.contents));
    }

    public static Optional<Refusal> checkConfig(String name, Map<String, @Nullable String> settings) {
        return named(name)
                .filter(topic -> !"compact".equals(settings.get(TopicKey.CLEANUP_POLICY.name())))
                .map(topic -> new Refusal(
                        ErrorCode.INVALID_CONFIG,
                        "Topic '%s' must keep 'cleanup.policy=compact', or %s would lose %s."
                                .formatted(name, topic.owners, topic.contents)));
    }

    public static Optional<Refusal> checkWrite(String name) {
        return refuse(name, "produce to", topic -> "only the coordinators of %s write to it.".formatted(topic.owners));
    }

    private static Optional<Refusal> refuse(String name, String action, Function<InternalTopic, String> reason) {
        return named(name)
                .map(topic -> new Refusal(
                        ErrorCode.INVALID_TOPIC_EXCEPTION,
                        "Cannot %s topic '%s': it is internal, and %s".formatted(action, name, reason.apply(topic))));
    }
}
