package io.tideline.client;

import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer has been told to read.
 *
 * @param names the topics that it has named, in a subscription or with their partitions
 * @param stay the same object for successive subscriptions with no unsubscribing between them; null outside a group
 */
record Subscription(
        Set<String> names,
        @Nullable Pattern pattern,
        @Nullable Object stay) {
    static final Subscription NOTHING = new Subscription(Set.of(), null, null);

    boolean isInGroup() {
        return stay != null;
    }
}
