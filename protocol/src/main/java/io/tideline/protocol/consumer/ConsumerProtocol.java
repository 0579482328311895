package io.tideline.protocol.consumer;

import io.tideline.protocol.wire.MalformedException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * Parses the subscriptions and assignments of classic consumers. Members may send any bytes, so unreadable ones are not
 * an error here.
 */
public final class ConsumerProtocol {
    /** The protocol type of a group of consumers. */
    public static final String TYPE = "consumer";

    public static final int NEWEST_VERSION = 3;
    public static final int NO_GENERATION = -1;

    /** A subscription to more topics is treated as unreadable, which bounds the work. */
    public static final int MAX_TOPICS = 20_000;

    private ConsumerProtocol() {}

    public static Optional<Set<String>> topicsOf(ByteBuffer subscription) {
        return tryRead(subscription, ConsumerSubscription::readTopics)
                .filter(topics -> topics.size() <= MAX_TOPICS)
                .map(HashSet::new);
    }

    /** The partitions in a member's assignment, in order; none if it cannot be read. */
    public static NavigableMap<String, List<Integer>> assigned(ByteBuffer assignment) {
        NavigableMap<String, List<Integer>> byTopic = new TreeMap<>();
        tryRead(assignment, ConsumerAssignment::read)
                .ifPresent(read -> byTopic(read.partitions())
                        .forEach((topic, indexes) -> byTopic.put(topic, List.copyOf(indexes))));
        return byTopic;
    }

    /** Whether a cooperative member has had to revoke a partition, after which it asks for a second rebalance. */
    public static boolean revokes(ByteBuffer subscription, ByteBuffer assignment) {
        Map<String, Set<Integer>> owned = byTopic(tryRead(subscription, ConsumerSubscription::read)
                .map(ConsumerSubscription::owned)
                .orElse(List.of()));
        return tryRead(assignment, ConsumerAssignment::read)
                .map(read -> byTopic(read.partitions()))
                .filter(kept -> owned.entrySet().stream()
                        .anyMatch(topic ->
                                !kept.getOrDefault(topic.getKey(), Set.of()).containsAll(topic.getValue())))
                .isPresent();
    }

    public static <T> Optional<T> tryRead(ByteBuffer bytes, Function<ByteBuffer, T> reader) {
        try {
            return Optional.of(reader.apply(bytes));
        } catch (MalformedException somethingElse) {
            return Optional.empty();
        }
    }

    /** A topic may be listed twice, or with no partitions. */
    private static Map<String, Set<Integer>> byTopic(List<TopicPartitions> listed) {
        Map<String, Set<Integer>> byTopic = new HashMap<>();
        listed.forEach(one -> one.indexes()
                .forEach(index -> byTopic.computeIfAbsent(one.topic(), topic -> new TreeSet<>())
                        .add(index)));
        return byTopic;
    }
}
