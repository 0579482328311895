package io.tideline.broker.metrics;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.PartitionId;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The partitions in which a group's lag is counted: all those of each topic in which it has an offset or an assignment,
 * or to which its last members subscribed.
 */
public record GroupLag(List<Topic> topics, Map<PartitionId, Long> committed) {

    /** Leaves out the topics that no longer exist, and those that {@code isShown} refuses. */
    public static GroupLag of(
            ClusterImage image, Map<PartitionId, Long> committed, Stream<Topic> assigned, Predicate<String> isShown) {
        Map<String, Topic> byName = new TreeMap<>();
        Stream.concat(
                        committed.keySet().stream()
                                .map(PartitionId::topicId)
                                .distinct()
                                .flatMap(id -> image.topic(id).stream()),
                        assigned)
                .filter(topic -> isShown.test(topic.name()))
                .forEach(topic -> byName.put(topic.name(), topic));
        return new GroupLag(List.copyOf(byName.values()), committed);
    }

    /**
     * The distinct positions of all the groups. The work grows with their offsets plus their topics' sizes, not with
     * the product.
     */
    public static Set<Lags.Position> positionsOf(Collection<GroupLag> groups) {
        Set<Lags.Position> positions = new HashSet<>();
        Map<UUID, Topic> topics = new HashMap<>();
        Map<UUID, Integer> readers = new HashMap<>();
        Map<PartitionId, Integer> commits = new HashMap<>();
        for (GroupLag group : groups) {
            Set<UUID> own = new HashSet<>();
            for (Topic topic : group.topics) {
                own.add(topic.id());
                topics.put(topic.id(), topic);
                readers.merge(topic.id(), 1, Integer::sum);
            }
            group.committed.keySet().stream()
                    .filter(id -> own.contains(id.topicId()))
                    .forEach(id -> {
                        positions.add(group.positionIn(id));
                        commits.merge(id, 1, Integer::sum);
                    });
        }
        topics.values().stream()
                .flatMap(GroupLag::partitionsOf)
                .filter(id -> commits.getOrDefault(id, 0) < readers.getOrDefault(id.topicId(), 0))
                .forEach(id -> positions.add(new Lags.Position(id, OptionalLong.empty())));
        return positions;
    }

    /** In order of partition. */
    public Stream<Lags.Position> positionsIn(Topic topic) {
        return partitionsOf(topic).map(this::positionIn);
    }

    private Lags.Position positionIn(PartitionId id) {
        Long offset = committed.get(id);
        return new Lags.Position(id, offset == null ? OptionalLong.empty() : OptionalLong.of(offset));
    }

    private static Stream<PartitionId> partitionsOf(Topic topic) {
        return IntStream.range(0, topic.partitions().size()).mapToObj(index -> new PartitionId(topic.id(), index));
    }
}
