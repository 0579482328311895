package io.tideline.client.internal;

import static java.util.Map.entry;

import io.tideline.client.RefusedException;
import io.tideline.client.TopicPartition;
import io.tideline.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** Requests list partitions under their topic. */
public final class ByTopic {
    private ByTopic() {}

    public static <T, PartitionT, TopicT> List<TopicT> group(
            Collection<T> items,
            Function<T, TopicPartition> partitionOf,
            Function<T, PartitionT> partitionEntry,
            BiFunction<String, List<PartitionT>, TopicT> topicEntry) {
        Map<String, List<PartitionT>> byName = new LinkedHashMap<>();
        for (T item : items) {
            byName.computeIfAbsent(partitionOf.apply(item).topic(), name -> new ArrayList<>())
                    .add(partitionEntry.apply(item));
        }
        List<TopicT> topics = new ArrayList<>();
        byName.forEach((name, partitions) -> topics.add(topicEntry.apply(name, partitions)));
        return topics;
    }

    public static <TopicT> List<TopicT> indexes(
            Collection<TopicPartition> partitions, BiFunction<String, List<Integer>, TopicT> topicEntry) {
        return group(partitions, partition -> partition, TopicPartition::partition, topicEntry);
    }

    public static <TopicT, PartitionT> Map<TopicPartition, PartitionT> flatten(
            List<TopicT> topics,
            Function<TopicT, String> nameOf,
            Function<TopicT, List<PartitionT>> partitionsOf,
            ToIntFunction<PartitionT> indexOf) {
        Map<TopicPartition, PartitionT> entries = new LinkedHashMap<>();
        for (TopicT topic : topics) {
            String name = nameOf.apply(topic);
            partitionsOf
                    .apply(topic)
                    .forEach(entry -> entries.put(new TopicPartition(name, indexOf.applyAsInt(entry)), entry));
        }
        return entries;
    }

    /** What a response says about a partition that its request named. */
    public static <PartitionT> PartitionT require(Map<TopicPartition, PartitionT> entries, TopicPartition partition) {
        PartitionT entry = entries.get(partition);
        if (entry == null) {
            throw leftOut(partition);
        }
        return entry;
    }

    /** In order of partition, and unmodifiable. */
    public static <T, U> Map<TopicPartition, U> mapValues(Map<TopicPartition, T> entries, Function<T, U> change) {
        Map<TopicPartition, U> changed = new TreeMap<>();
        entries.forEach((partition, value) -> changed.put(partition, change.apply(value)));
        return Collections.unmodifiableMap(changed);
    }

    public static RefusedException leftOut(TopicPartition partition) {
        return ClientErrors.refusal(ErrorCode.NETWORK_EXCEPTION, "The node's answer leaves out " + partition + ".");
    }
}
