package io.tideline.client.internal.consumer;

import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer has been told to read.
 *
 * @param names the topics that it has named, in a subscription or with their partitions
 * @param membershipToken the same object for successive subscriptions with no unsubscribing between them; null outside
 *     a group
 */
record TopicSubscription(
        Set<String> names,
        @Nullable Pattern pattern,
        @Nullable Object membershipToken) {
    static final TopicSubscription NOTHING = new TopicSubscription(Set.of(), null, null);

    boolean isInGroup() {
        return membershipToken != null;
    }
}
