package io.tideline.metadata.topic;

/** The sizes past which a request is refused. They keep a topic within one Raft entry, and a decision brief. */
public final class TopicLimits {
    public static final int MAX_TOPIC_PARTITIONS = 10_000;

    /** In all the topics of one request. */
    public static final int MAX_NEW_PARTITIONS = 10_000;

    public static final int MAX_CLUSTER_PARTITIONS = 200_000;
    public static final int MAX_REPLICAS = 20;
    public static final int MAX_TOPICS_PER_REQUEST = 10_000;
    public static final int MAX_CONFIG_VALUE_CHARS = 16_384;

    private TopicLimits() {}
}
