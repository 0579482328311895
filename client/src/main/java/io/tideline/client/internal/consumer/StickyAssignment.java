package io.tideline.client.internal.consumer;

import io.tideline.client.TopicPartition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Leaves partitions with their owners as far as evenness allows. One that has to move is given to nobody in this
 * rebalance. Its owner then revokes it and asks for a second rebalance, in which it is free.
 */
final class StickyAssignment {
    /** What one member is to have: first what it keeps, and then what is new to it. */
    private record Share(SubscribedMember member, List<TopicPartition> partitions) {
        int size() {
            return partitions.size();
        }

        boolean reads(TopicPartition partition) {
            return member.topics().contains(partition.topic());
        }
    }

    private final NavigableSet<Share> smallestFirst =
            new TreeSet<>(Comparator.comparingInt(Share::size).thenComparing(Share::member, SubscribedMember.ORDER));
    private final Map<TopicPartition, List<SubscribedMember>> claims = new HashMap<>();

    private StickyAssignment() {}

    static Map<String, List<TopicPartition>> of(List<SubscribedMember> members, Map<String, Integer> partitionCounts) {
        return new StickyAssignment().assign(members, partitionCounts);
    }

    private Map<String, List<TopicPartition>> assign(
            List<SubscribedMember> members, Map<String, Integer> partitionCounts) {
        Map<String, Share> shares = new HashMap<>();
        Map<String, Integer> readers = new HashMap<>();
        for (SubscribedMember member : members) {
            shares.put(member.memberId(), new Share(member, new ArrayList<>()));
            member.topics().forEach(topic -> readers.merge(topic, 1, Integer::sum));
            member.owned()
                    .forEach(partition -> claims.computeIfAbsent(partition, any -> new ArrayList<>())
                            .add(member));
        }
        // Those with the fewest takers are placed first.
        List<TopicPartition> all = partitionCounts.entrySet().stream()
                .filter(topic -> readers.containsKey(topic.getKey()))
                .flatMap(topic -> IntStream.range(0, topic.getValue())
                        .mapToObj(index -> new TopicPartition(topic.getKey(), index)))
                .sorted(Comparator.<TopicPartition>comparingInt(partition -> readers.getOrDefault(partition.topic(), 0))
                        .thenComparing(Comparator.naturalOrder()))
                .toList();
        List<TopicPartition> free = new ArrayList<>();
        for (TopicPartition partition : all) {
            ownerOf(partition)
                    .map(owner -> shares.get(owner.memberId()))
                    .filter(share -> share.reads(partition))
                    .map(Share::partitions)
                    .orElse(free)
                    .add(partition);
        }
        smallestFirst.addAll(shares.values());
        for (TopicPartition partition : free) {
            Share taker = smallestFirst.stream()
                    .filter(share -> share.reads(partition))
                    .findFirst()
                    .orElseThrow();
            change(taker, partitions -> partitions.add(partition));
        }
        boolean moved = true;
        while (moved) {
            moved = moveOne(true) || moveOne(false);
        }
        return shares.values().stream()
                .collect(Collectors.toMap(
                        share -> share.member().memberId(),
                        share -> share.partitions().stream()
                                .filter(partition -> !claims.containsKey(partition) || isOwnedBy(share, partition))
                                .toList()));
    }

    /** From the largest share that can spare one to the smallest that can take it. Each move makes the whole more even. */
    private boolean moveOne(boolean onlyIfFree) {
        for (Share giver : smallestFirst.descendingSet()) {
            for (Share taker : smallestFirst) {
                if (taker.size() + 1 >= giver.size()) {
                    break;
                }
                for (int i = giver.size() - 1; i >= 0; i--) {
                    TopicPartition partition = giver.partitions().get(i);
                    if (onlyIfFree && isOwnedBy(giver, partition)) {
                        break;
                    }
                    if (taker.reads(partition)) {
                        int index = i;
                        change(giver, partitions -> partitions.remove(index));
                        change(taker, partitions -> partitions.add(partition));
                        return true;
                    }
                }
            }
        }
        return false;
    }

    /** A member that missed a rebalance may claim what has been given away since. Equal claims void each other. */
    private Optional<SubscribedMember> ownerOf(TopicPartition partition) {
        List<SubscribedMember> claimants = claims.getOrDefault(partition, List.of());
        int latest =
                claimants.stream().mapToInt(SubscribedMember::generation).max().orElse(0);
        List<SubscribedMember> current = claimants.stream()
                .filter(member -> member.generation() == latest)
                .toList();
        return current.size() == 1 ? Optional.of(current.get(0)) : Optional.empty();
    }

    private boolean isOwnedBy(Share share, TopicPartition partition) {
        return ownerOf(partition)
                .filter(owner -> owner.memberId().equals(share.member().memberId()))
                .isPresent();
    }

    private void change(Share share, java.util.function.Consumer<List<TopicPartition>> edit) {
        smallestFirst.remove(share);
        edit.accept(share.partitions());
        smallestFirst.add(share);
    }
}
