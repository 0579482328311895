package io.tideline.broker.api;

import io.tideline.broker.control.ControlPlane;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.topic.TopicOutcome;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Creates an {@link InternalTopic} on first use. Safe for any thread. */
public final class InternalTopicCreator {
    /** Short, because a connection's other requests wait behind the one that asked, and the client will ask again. */
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    private final ControlPlane control;
    private final InternalTopic topic;
    private final int partitions;
    private final OptionalInt replicas;
    private final OptionalInt minInSyncReplicas;

    /** Guarded by this. */
    private @Nullable CompletableFuture<TopicOutcome> latest;

    /** The counts are those of {@link ControlPlane#createInternalTopic}. */
    public InternalTopicCreator(
            ControlPlane control,
            InternalTopic topic,
            int partitions,
            OptionalInt replicas,
            OptionalInt minInSyncReplicas) {
        this.minInSyncReplicas = minInSyncReplicas;
        this.topic = topic;
        this.control = control;
        this.partitions = partitions;
        this.replicas = replicas;
    }

    public InternalTopic topic() {
        return topic;
    }

    /** Joins the call under way, if any, so that consumers that start together do not crowd out other admin calls. */
    public synchronized CompletableFuture<TopicOutcome> create() {
        if (latest == null || latest.isDone()) {
            latest = control.createInternalTopic(topic.definition(minInSyncReplicas), partitions, replicas, TIMEOUT);
        }
        return latest.copy();
    }
}
