package io.tideline.cli.topic;

import io.tideline.client.Admin;
import io.tideline.client.TopicAdmin;
import io.tideline.client.TopicPartition;
import io.tideline.protocol.offset.OffsetRange;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The start and end offsets of partitions. One whose leader is missing or silent is left out, so that the rest can be
 * shown.
 */
public final class OffsetRanges {
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    private final Collection<List<TopicPartition>> byLeader;
    private final CompletableFuture<Map<TopicPartition, Long>> starts;
    private final CompletableFuture<Map<TopicPartition, Long>> ends;

    public OffsetRanges(Admin admin, Collection<TopicAdmin.Topic> topics) {
        byLeader = topics.stream()
                .flatMap(topic -> topic.partitions().stream())
                .filter(partition -> partition.leader().isPresent())
                .collect(Collectors.groupingBy(
                        TopicAdmin.Partition::leader,
                        Collectors.mapping(TopicAdmin.Partition::topicPartition, Collectors.toList())))
                .values();
        starts = ask(admin.partitions()::startOffsets);
        ends = ask(admin.partitions()::endOffsets);
    }

    Map<TopicPartition, Long> starts() {
        return starts.join();
    }

    public Map<TopicPartition, Long> ends() {
        return ends.join();
    }

    /** Of the partitions for which both ends are known. */
    public Map<TopicPartition, OffsetRange> ranges() {
        Map<TopicPartition, OffsetRange> ranges = new HashMap<>();
        starts().forEach((partition, start) -> Optional.ofNullable(ends().get(partition))
                .ifPresent(end -> ranges.put(partition, new OffsetRange(start, end))));
        return ranges;
    }

    CompletableFuture<Map<TopicPartition, Long>> ask(
            Function<List<TopicPartition>, CompletableFuture<Map<TopicPartition, Long>>> question) {
        Map<TopicPartition, Long> answers = new ConcurrentHashMap<>();
        return CompletableFuture.allOf(byLeader.stream()
                        .map(led -> question.apply(led)
                                .completeOnTimeout(Map.of(), TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                                .thenAccept(answers::putAll))
                        .toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> answers);
    }
}
