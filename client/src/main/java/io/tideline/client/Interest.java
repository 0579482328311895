package io.tideline.client;

import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows a consumer's subscription: which topics it means now, whether they exist, and its membership. Owned by the loop. */
final class Interest {
    private static final Logger LOG = LoggerFactory.getLogger(Interest.class);

    private final ConsumerParts parts;
    private final @Nullable Coordinator coordinator;
    private final Supplier<Subscription> latest;
    private final Set<String> reportedMissing = new HashSet<>();
    private Subscription subscription = Subscription.NOTHING;
    private @Nullable Membership membership;

    Interest(ConsumerParts parts, @Nullable Coordinator coordinator, Supplier<Subscription> latest) {
        this.parts = parts;
        this.coordinator = coordinator;
        this.latest = latest;
        parts.metadata().listen(this::review);
    }

    @Nullable
    Membership membership() {
        return membership;
    }

    /** Completes when a group that it is no longer meant to be in has been left. */
    CompletableFuture<Void> change(Subscription next, boolean closing) {
        CompletableFuture<Void> left = CompletableFuture.completedFuture(null);
        if (membership != null && !Objects.equals(next.stay(), subscription.stay())) {
            left = membership.end(closing);
            membership = null;
        }
        subscription = next;
        if (membership == null && next.isInGroup()) {
            membership = Membership.begin(
                    parts,
                    Objects.requireNonNull(coordinator),
                    () -> Objects.equals(latest.get().stay(), next.stay()));
        }
        reportedMissing.retainAll(next.names());
        parts.metadata().wantMatching(next.pattern());
        next.names().forEach(parts.metadata()::want);
        if (next.pattern() != null) {
            parts.metadata().refresh();
        } else {
            review();
        }
        return left;
    }

    private void review() {
        Metadata metadata = parts.metadata();
        TidelineException lockout = metadata.lockout();
        if (lockout != null) {
            parts.mailbox().report(lockout);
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
        Membership member = membership;
        if (member != null) {
            member.update(topics);
        }
        // Partitions outlast their subscription until a poll gives them up.
        Set<String> held = parts.cursors().where(cursor -> cursor.owned).stream()
                .map(TopicPartition::topic)
                .collect(Collectors.toSet());
        metadata.forgetIf(
                topic -> !topics.contains(topic) && !held.contains(topic) && (member == null || !member.needs(topic)));
    }

    /** An exception would end most programs' loops, so a missing topic is one only where there is nothing else to read. */
    private void report(TidelineException fault) {
        if (fault instanceof UnknownTopicException
                && subscription.isInGroup()
                && !subscription.names().stream().allMatch(parts.metadata()::isMissing)) {
            LOG.warn(
                    "{} The other subscribed topics are read, and this one will be once it exists.",
                    fault.getMessage());
        } else {
            parts.mailbox().report(fault);
        }
    }
}
