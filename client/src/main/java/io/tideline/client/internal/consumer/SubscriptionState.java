package io.tideline.client.internal.consumer;

import io.tideline.client.TidelineException;
import io.tideline.client.TopicPartition;
import io.tideline.client.UnknownTopicException;
import io.tideline.client.internal.network.ClientMetadata;
import io.tideline.client.internal.network.CoordinatorClient;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows a consumer's subscription: which topics it means now, whether they exist, and its membership. Owned by the
 * loop.
 */
final class SubscriptionState {
    private static final Logger LOG = LoggerFactory.getLogger(SubscriptionState.class);

    private final ConsumerContext context;
    private final @Nullable CoordinatorClient coordinator;
    private final Supplier<TopicSubscription> latest;
    private final Set<String> reportedMissing = new HashSet<>();
    private TopicSubscription subscription = TopicSubscription.NOTHING;
    private @Nullable ConsumerMembership membership;

    SubscriptionState(
            ConsumerContext context, @Nullable CoordinatorClient coordinator, Supplier<TopicSubscription> latest) {
        this.context = context;
        this.coordinator = coordinator;
        this.latest = latest;
        context.metadata().listen(this::review);
    }

    @Nullable
    ConsumerMembership membership() {
        return membership;
    }

    /** Completes when a group that it is no longer meant to be in has been left. */
    CompletableFuture<Void> change(TopicSubscription next, boolean closing) {
        CompletableFuture<Void> left = CompletableFuture.completedFuture(null);
        if (membership != null && !Objects.equals(next.membershipToken(), subscription.membershipToken())) {
            left = membership.end(closing);
            membership = null;
        }
        subscription = next;
        if (membership == null && next.isInGroup()) {
            membership = ConsumerMembership.begin(
                    context,
                    Objects.requireNonNull(coordinator),
                    () -> Objects.equals(latest.get().membershipToken(), next.membershipToken()));
        }
        reportedMissing.retainAll(next.names());
        context.metadata().wantMatching(next.pattern());
        next.names().forEach(context.metadata()::want);
        if (next.pattern() != null) {
            context.metadata().refresh();
        } else {
            review();
        }
        return left;
    }

    private void review() {
        ClientMetadata metadata = context.metadata();
        TidelineException accessFailure = metadata.accessFailure();
        if (accessFailure != null) {
            context.pollEvents().report(accessFailure);
            return;
        }
        for (String name : subscription.names()) {
            TidelineException fault = metadata.faultOf(name);
            if (fault == null) {
                reportedMissing.remove(name);
            } else if (reportedMissing.add(name)) {
                report(fault);
            }
        }
        Set<String> topics = subscription.pattern() == null ? subscription.names() : metadata.matchingTopics();
        ConsumerMembership member = membership;
        if (member != null) {
            member.update(topics);
        }
        // Partitions outlast their subscription until a poll gives them up.
        Set<String> held = context.cursors().where(cursor -> cursor.owned).stream()
                .map(TopicPartition::topic)
                .collect(Collectors.toSet());
        metadata.forgetIf(
                topic -> !topics.contains(topic) && !held.contains(topic) && (member == null || !member.needs(topic)));
    }

    /** An exception would end most programs' loops, so a missing topic is one only where there is nothing else to read. */
    private void report(TidelineException fault) {
        if (fault instanceof UnknownTopicException
                && subscription.isInGroup()
                && !subscription.names().stream().allMatch(context.metadata()::isMissing)) {
            LOG.warn(
                    "{} The other subscribed topics are read, and this one will be once it exists.",
                    fault.getMessage());
        } else {
            context.pollEvents().report(fault);
        }
    }
}
