package io.tideline.coordinator.group.assignment;

import io.tideline.coordinator.group.assignment.TopicSubscribers.Cohort;
import io.tideline.protocol.PartitionId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;

/**
 * One run of the uniform assignor. Members keep their partitions, and unowned ones go to the least loaded. Then
 * partitions move from the most loaded to the least, until no member has two more than another that could take one of
 * them. It leaves its own result unchanged, so a new coordinator that starts from the members' assignments moves
 * nothing.
 */
final class UniformAssignment {
    /** Only thousands of different subscriptions to the same topics reach this. The assignment is then less even. */
    private static final long MAX_COMPARISONS = 5_000_000;

    private static final Comparator<Assignee> EMPTIEST_FIRST =
            Comparator.<Assignee>comparingInt(assignee -> assignee.count).thenComparing(assignee -> assignee.name);
    private static final Comparator<NavigableSet<Assignee>> BY_EMPTIEST =
            Comparator.comparing(NavigableSet::first, EMPTIEST_FIRST);

    /** A partition, and the cohorts that subscribe to its topic. */
    private record Item(PartitionId id, List<NavigableSet<Assignee>> cohorts) {}

    private static final class Assignee {
        final String name;
        final Cohort cohort;
        final NavigableSet<Assignee> peers;
        final Deque<Item> items = new ArrayDeque<>();
        int count;

        Assignee(String name, Cohort cohort, NavigableSet<Assignee> peers) {
            this.name = name;
            this.cohort = cohort;
            this.peers = peers;
            peers.add(this);
        }

        void take(Item item) {
            items.add(item);
            recount(1);
        }

        void recount(int change) {
            peers.remove(this);
            count += change;
            peers.add(this);
        }
    }

    private final List<TopicSubscribers> topics;
    private final IdentityHashMap<Cohort, NavigableSet<Assignee>> cohorts = new IdentityHashMap<>();
    private final Map<String, Assignee> assignees = new LinkedHashMap<>();
    private long comparisons;

    UniformAssignment(List<TopicSubscribers> topics) {
        // Topics with few subscribers go first, while those subscribers still have room.
        this.topics = topics.stream()
                .sorted(Comparator.comparingInt(topic -> topic.cohorts().size()))
                .toList();
    }

    Map<String, Set<PartitionId>> from(Map<String, Set<PartitionId>> before) {
        Map<PartitionId, String> owners = new HashMap<>();
        before.forEach((member, share) -> share.forEach(partition -> owners.put(partition, member)));
        List<List<Item>> unowned =
                topics.stream().map(topic -> keep(topic, owners)).toList();
        unowned.stream().filter(items -> !items.isEmpty()).forEach(UniformAssignment::assignUnowned);
        boolean moved = true;
        while (moved) {
            moved = balance();
        }
        Map<String, Set<PartitionId>> shares = new HashMap<>();
        assignees.forEach((name, assignee) -> assignee.items.forEach(
                item -> shares.computeIfAbsent(name, key -> new HashSet<>()).add(item.id())));
        return shares;
    }

    /** Leaves a topic's partitions with the subscribers that had them, and returns the others. */
    private List<Item> keep(TopicSubscribers topic, Map<PartitionId, String> owners) {
        List<NavigableSet<Assignee>> candidates = topic.cohorts().stream()
                .map(cohort -> cohorts.computeIfAbsent(cohort, this::addCohort))
                .toList();
        Set<Cohort> subscribed = new HashSet<>(topic.cohorts());
        List<Item> unowned = new ArrayList<>();
        for (int index = 0; index < topic.partitions(); index++) {
            Item item = new Item(new PartitionId(topic.topicId(), index), candidates);
            Assignee owner = assignees.get(owners.get(item.id()));
            if (owner != null && subscribed.contains(owner.cohort)) {
                owner.take(item);
            } else {
                unowned.add(item);
            }
        }
        return unowned;
    }

    private NavigableSet<Assignee> addCohort(Cohort cohort) {
        NavigableSet<Assignee> peers = new TreeSet<>(EMPTIEST_FIRST);
        cohort.members.forEach(name -> assignees.put(name, new Assignee(name, cohort, peers)));
        return peers;
    }

    private static void assignUnowned(List<Item> ofOneTopic) {
        Queue<NavigableSet<Assignee>> waiting = new PriorityQueue<>(BY_EMPTIEST);
        waiting.addAll(ofOneTopic.get(0).cohorts());
        for (Item item : ofOneTopic) {
            NavigableSet<Assignee> cohort = waiting.remove();
            cohort.first().take(item);
            waiting.add(cohort);
        }
    }

    /** Tries to move each partition once, always from the most loaded member, and returns whether any moved. */
    private boolean balance() {
        NavigableSet<Assignee> givers = new TreeSet<>(EMPTIEST_FIRST);
        givers.addAll(assignees.values());
        List<Map.Entry<Assignee, Item>> staying = new ArrayList<>();
        boolean moved = false;
        while (!givers.isEmpty() && comparisons < MAX_COMPARISONS) {
            Assignee giver = Objects.requireNonNull(givers.pollLast());
            Item item = giver.items.pollLast();
            if (item == null) {
                continue;
            }
            comparisons += item.cohorts().size();
            Assignee emptiest = Collections.min(item.cohorts(), BY_EMPTIEST).first();
            if (giver.count - emptiest.count >= 2) {
                givers.remove(emptiest);
                giver.recount(-1);
                emptiest.take(item);
                givers.add(emptiest);
                moved = true;
            } else {
                staying.add(Map.entry(giver, item));
            }
            givers.add(giver);
        }
        staying.forEach(one -> one.getKey().items.addFirst(one.getValue()));
        return moved;
    }
}
