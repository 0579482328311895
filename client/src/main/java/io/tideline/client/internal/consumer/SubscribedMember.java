package io.tideline.client.internal.consumer;

import io.tideline.client.TopicPartition;
import java.util.Comparator;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A member as the group's leader sees it: what it asks for, and what it has owned since {@code generation}. */
record SubscribedMember(
        String memberId, @Nullable String instanceId, Set<String> topics, Set<TopicPartition> owned, int generation) {
    /** Static members first, by the id that outlives their restarts. */
    static final Comparator<SubscribedMember> ORDER = Comparator.comparing(
                    SubscribedMember::instanceId, Comparator.nullsLast(Comparator.<String>naturalOrder()))
            .thenComparing(SubscribedMember::memberId);
}
