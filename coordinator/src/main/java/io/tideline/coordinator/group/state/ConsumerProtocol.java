package io.tideline.coordinator.group.state;

import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.MessageReader;
import io.tideline.protocol.wire.Versioned;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Looks into the subscriptions and assignments of consumers. Members may put anything there, so nothing that is read here
 * decides who owns what.
 */
public final class ConsumerProtocol {
    public static final String TYPE = "consumer";

    /** A subscription to more is taken for one that cannot be read, which bounds the work. */
    public static final int MAX_TOPICS = 20_000;

    private ConsumerProtocol() {}

    static Optional<Set<String>> topicsOf(ByteBuffer subscription) {
        return read(subscription, in -> in.readArray(MessageReader::readString))
                .filter(topics -> topics.size() <= MAX_TOPICS)
                .map(HashSet::new);
    }

    /** The partitions in a member's assignment, by topic; none if it cannot be read. */
    public static NavigableMap<String, List<Integer>> assigned(ByteBuffer assignment) {
        return read(assignment, ConsumerProtocol::partitions).orElse(Set.of()).stream()
                .sorted()
                .collect(Collectors.groupingBy(
                        NamedPartition::topic,
                        TreeMap::new,
                        Collectors.mapping(NamedPartition::index, Collectors.toList())));
    }

    /** Whether a cooperative member has had to give up a partition, after which it asks for a second round. */
    public static boolean revokes(ByteBuffer subscription, ByteBuffer assignment) {
        Set<NamedPartition> owned = owned(subscription);
        return read(assignment, ConsumerProtocol::partitions)
                .filter(kept -> !kept.containsAll(owned))
                .isPresent();
    }

    private static Set<NamedPartition> owned(ByteBuffer subscription) {
        return read(subscription, in -> {
                    in.readArray(MessageReader::readString);
                    in.readNullableBytes();
                    return in.version() == 0 ? Set.<NamedPartition>of() : partitions(in);
                })
                .orElse(Set.of());
    }

    private static Set<NamedPartition> partitions(MessageReader in) {
        List<List<NamedPartition>> byTopic = in.readArray(entry -> {
            String topic = entry.readString();
            return entry.readArray(index -> new NamedPartition(topic, index.readInt32()));
        });
        return byTopic.stream().flatMap(List::stream).collect(Collectors.toSet());
    }

    public static <T> Optional<T> read(ByteBuffer bytes, Function<MessageReader, T> fields) {
        try {
            return Optional.of(fields.apply(Versioned.open(bytes)));
        } catch (MalformedException somethingElse) {
            return Optional.empty();
        }
    }
}
