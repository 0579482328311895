package io.tideline.client;

import java.util.Comparator;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A member as the group's leader sees it: what it asks for, and what it has owned since {@code generation}. */
record Subscriber(
        String memberId, @Nullable String instanceId, Set<String> topics, Set<TopicPartition> owned, int generation) {
    /** Static members first, by the id that outlives their restarts. */
    static final Comparator<Subscriber> ORDER = Comparator.comparing(
                    Subscriber::instanceId, Comparator.nullsLast(Comparator.<String>naturalOrder()))
            .thenComparing(Subscriber::memberId);
}
