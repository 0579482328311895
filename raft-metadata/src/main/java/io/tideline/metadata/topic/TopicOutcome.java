package io.tideline.metadata.topic;

import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.TopicSummary;
import io.tideline.protocol.Refusal;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What came of creating, growing or deleting one topic. */
public sealed interface TopicOutcome {
    /** Null only where the topic was asked for by an id that could not be looked up. */
    @Nullable
    String name();

    /** Null where a new topic was only validated, or was refused by name. */
    @Nullable
    UUID id();

    /** Nothing was changed, unless the error is {@code REQUEST_TIMED_OUT}, which leaves that unknown. */
    record Refused(@Nullable String name, @Nullable UUID id, Refusal refusal) implements TopicOutcome {}

    /** The topic that was created, grown or deleted, or that would have been if the call did not only validate. */
    record Done(String name, @Nullable UUID id, int partitions, int replicas, TopicConfig config)
            implements TopicOutcome {
        public static Done decode(TopicSummary summary) {
            return new Done(
                    summary.getName(),
                    summary.hasTopicId() ? Ids.decode(summary.getTopicId()) : null,
                    summary.getPartitions(),
                    summary.getReplicas(),
                    TopicConfig.decode(summary.getConfig()));
        }

        public TopicSummary encode() {
            TopicSummary.Builder summary = TopicSummary.newBuilder()
                    .setName(name)
                    .setPartitions(partitions)
                    .setReplicas(replicas)
                    .setConfig(config.encode());
            if (id != null) {
                summary.setTopicId(Ids.encode(id));
            }
            return summary.build();
        }
    }
}
