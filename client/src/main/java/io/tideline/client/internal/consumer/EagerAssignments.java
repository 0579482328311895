package io.tideline.client.internal.consumer;

import io.tideline.client.TopicPartition;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The assignments that take no notice of who owned what. */
final class EagerAssignments {
    private EagerAssignments() {}

    static Map<String, List<TopicPartition>> range(
            List<SubscribedMember> members, Map<String, Integer> partitionCounts) {
        Map<String, List<TopicPartition>> shares = emptyShares(members);
        List<SubscribedMember> ordered =
                members.stream().sorted(SubscribedMember.ORDER).toList();
        new TreeMap<>(partitionCounts).forEach((topic, count) -> {
            List<SubscribedMember> readers = ordered.stream()
                    .filter(member -> member.topics().contains(topic))
                    .toList();
            int next = 0;
            for (int i = 0; i < readers.size(); i++) {
                int end = next + count / readers.size() + (i < count % readers.size() ? 1 : 0);
                for (; next < end; next++) {
                    give(shares, readers.get(i), new TopicPartition(topic, next));
                }
            }
        });
        return shares;
    }

    static Map<String, List<TopicPartition>> roundRobin(
            List<SubscribedMember> members, Map<String, Integer> partitionCounts) {
        Map<String, List<TopicPartition>> shares = emptyShares(members);
        ArrayDeque<SubscribedMember> turns =
                members.stream().sorted(SubscribedMember.ORDER).collect(Collectors.toCollection(ArrayDeque::new));
        new TreeMap<>(partitionCounts).forEach((topic, count) -> {
            int next = turns.stream().anyMatch(member -> member.topics().contains(topic)) ? 0 : count;
            while (next < count) {
                SubscribedMember member = turns.removeFirst();
                turns.addLast(member);
                if (member.topics().contains(topic)) {
                    give(shares, member, new TopicPartition(topic, next++));
                }
            }
        });
        return shares;
    }

    private static Map<String, List<TopicPartition>> emptyShares(List<SubscribedMember> members) {
        return members.stream().collect(Collectors.toMap(SubscribedMember::memberId, member -> new ArrayList<>()));
    }

    private static void give(
            Map<String, List<TopicPartition>> shares, SubscribedMember member, TopicPartition partition) {
        Objects.requireNonNull(shares.get(member.memberId())).add(partition);
    }
}
