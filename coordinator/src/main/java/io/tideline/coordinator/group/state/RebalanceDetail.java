package io.tideline.coordinator.group.state;

import io.tideline.protocol.text.UserText;
import org.jspecify.annotations.Nullable;

/**
 * A sentence about a rebalance that names the member or the topic. Text from clients in it is escaped.
 *
 * @param text the whole sentence, which may name any topic
 * @param topic if not null, the only topic that the text names
 * @param redacted the sentence for a caller who may not see that topic
 */
public record RebalanceDetail(String text, @Nullable String topic, String redacted) {
    /** For a sentence that names no topic, and quotes no reason. */
    public static RebalanceDetail plain(String text) {
        return new RebalanceDetail(text, null, text);
    }

    /** Ends a sentence with the reason that a client gave, if it gave one. That may name any of its topics. */
    public static RebalanceDetail withReason(String event, @Nullable String reason) {
        return reason == null || reason.isEmpty()
                ? plain(event + ".")
                : new RebalanceDetail(event + ", saying " + UserText.quote(reason) + ".", null, event + ".");
    }

    public static RebalanceDetail ofTopic(String topic, String event) {
        return new RebalanceDetail(
                "Topic '%s' %s.".formatted(topic, event),
                topic,
                "A topic that this user may not describe has changed.");
    }

    public static RebalanceDetail ofGrowth(String topic, int partitionsBefore, int partitionsNow) {
        return ofTopic(topic, "grew from %d to %d partitions".formatted(partitionsBefore, partitionsNow));
    }

    /** For a sentence that was stored without saying which topic it names, as at cluster version 1. */
    static RebalanceDetail unclassified(String text) {
        return new RebalanceDetail(text, null, "The details are only for users who may describe every topic.");
    }
}
