package io.tideline.client.internal.consumer;

import io.tideline.client.Assignor;
import io.tideline.client.TopicPartition;
import io.tideline.client.internal.ByTopic;
import io.tideline.protocol.consumer.ConsumerAssignment;
import io.tideline.protocol.consumer.ConsumerProtocol;
import io.tideline.protocol.consumer.ConsumerSubscription;
import io.tideline.protocol.consumer.TopicPartitions;
import io.tideline.protocol.wire.MalformedException;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Subscriptions and assignments in the client's own types, to and from the bytes that a classic group's members
 * exchange.
 */
public final class MemberMetadata {
    private MemberMetadata() {}

    static ByteBuffer writeSubscription(
            Assignor assignor, Set<String> topics, Set<TopicPartition> owned, int generation, @Nullable String rack) {
        // Where a leader that knows only version 1 looks for the generation.
        ByteBuffer userData = assignor == Assignor.COOPERATIVE_STICKY
                ? ByteBuffer.allocate(Integer.BYTES).putInt(0, generation)
                : null;
        return new ConsumerSubscription(
                        ConsumerProtocol.NEWEST_VERSION,
                        topics.stream().sorted().toList(),
                        userData,
                        byTopic(owned),
                        generation,
                        rack)
                .write();
    }

    /** A malformed subscription counts as empty, so that one bad member does not stop the others. */
    static SubscribedMember readSubscription(String memberId, @Nullable String instanceId, ByteBuffer bytes) {
        return ConsumerProtocol.tryRead(bytes, ConsumerSubscription::read)
                .map(read -> new SubscribedMember(
                        memberId, instanceId, Set.copyOf(read.topics()), flatten(read.owned()), generationOf(read)))
                .orElseGet(() ->
                        new SubscribedMember(memberId, instanceId, Set.of(), Set.of(), ConsumerProtocol.NO_GENERATION));
    }

    static ByteBuffer writeAssignment(Collection<TopicPartition> partitions) {
        return new ConsumerAssignment(ConsumerProtocol.NEWEST_VERSION, byTopic(partitions)).write();
    }

    /** Throws {@link MalformedException}. A member that was given nothing gets no bytes. */
    public static Set<TopicPartition> readAssignment(ByteBuffer bytes) {
        return bytes.hasRemaining() ? flatten(ConsumerAssignment.read(bytes).partitions()) : Set.of();
    }

    private static int generationOf(ConsumerSubscription subscription) {
        ByteBuffer userData = subscription.userData();
        return subscription.version() < ConsumerSubscription.FIRST_VERSION_WITH_GENERATION
                        && userData != null
                        && userData.remaining() == Integer.BYTES
                ? userData.getInt()
                : subscription.generation();
    }

    private static List<TopicPartitions> byTopic(Collection<TopicPartition> partitions) {
        return ByTopic.indexes(new TreeSet<>(partitions), TopicPartitions::new);
    }

    private static Set<TopicPartition> flatten(List<TopicPartitions> byTopic) {
        return byTopic.stream()
                .flatMap(one -> one.indexes().stream()
                        .filter(index -> index >= 0)
                        .map(index -> new TopicPartition(one.topic(), index)))
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
