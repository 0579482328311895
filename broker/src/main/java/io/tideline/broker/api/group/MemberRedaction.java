package io.tideline.broker.api.group;

import io.tideline.protocol.consumer.ConsumerAssignment;
import io.tideline.protocol.consumer.ConsumerProtocol;
import io.tideline.protocol.consumer.ConsumerSubscription;
import io.tideline.protocol.consumer.TopicPartitions;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Redacts a consumer's subscription and assignment for a caller who may describe only some topics. They are encoded
 * again from the known fields, since an assignor's user data, or a field of a later version, may name any topic. Each
 * method returns empty if the bytes cannot be read, or name a hidden topic.
 */
final class MemberRedaction {
    private final Predicate<String> visibleTopics;

    MemberRedaction(Predicate<String> visibleTopics) {
        this.visibleTopics = visibleTopics;
    }

    Optional<ByteBuffer> ofSubscription(ByteBuffer subscription) {
        return unlessEmpty(
                subscription,
                () -> ConsumerProtocol.tryRead(subscription, ConsumerSubscription::read)
                        .filter(read -> read.topics().size() <= ConsumerProtocol.MAX_TOPICS
                                && read.topics().stream().allMatch(visibleTopics)
                                && areVisible(read.owned()))
                        .map(read -> read.withoutUserData().write()));
    }

    Optional<ByteBuffer> ofAssignment(ByteBuffer assignment) {
        return unlessEmpty(
                assignment,
                () -> ConsumerProtocol.tryRead(assignment, ConsumerAssignment::read)
                        .filter(read -> areVisible(read.partitions()))
                        .map(ConsumerAssignment::write));
    }

    private boolean areVisible(List<TopicPartitions> partitions) {
        return partitions.stream().map(TopicPartitions::topic).distinct().allMatch(visibleTopics);
    }

    /** A member has no such bytes during a rebalance. */
    private static Optional<ByteBuffer> unlessEmpty(ByteBuffer bytes, Supplier<Optional<ByteBuffer>> rewritten) {
        return bytes.hasRemaining() ? rewritten.get() : Optional.of(bytes);
    }
}
