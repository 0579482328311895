package io.tideline.coordinator.group.consumer;

import io.tideline.coordinator.group.consumer.GroupSubscriptions.TopicSize;
import io.tideline.coordinator.group.state.Rebalance.Cause;
import io.tideline.coordinator.group.state.RebalanceDetail;
import io.tideline.coordinator.runtime.Timers;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.PartitionId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The assignment that a group's members are moving towards. It is not stored, since no member is told more than its
 * next step: a new coordinator computes it again from the members' current assignments.
 */
final class TargetAssignment {
    /**
     * After computing an assignment, the group waits a millisecond for every so many partitions, members and subscribed
     * names before it computes another.
     */
    private static final int WORK_PER_MILLI = 100;

    private static final int WORK_WITHOUT_BACKOFF = 1_000;

    private final ConsumerGroup group;
    private final ConsumerMembers members;
    private final Timers.Timer backoff;
    private Map<String, Set<PartitionId>> byAssignmentKey = new HashMap<>();
    private int epoch;
    private long regexMatchHash;

    /** The topics that it was computed from; null while it is only the members' loaded assignments. */
    private @Nullable Map<String, TopicSize> topics = Map.of();

    TargetAssignment(ConsumerGroup group, ConsumerMembers members, Timers timers) {
        this.group = group;
        this.members = members;
        this.backoff = timers.of(() -> {});
    }

    void load(int groupEpoch) {
        epoch = groupEpoch;
        topics = null;
        members.all().stream()
                .filter(member -> !member.assignment.assigned().isEmpty())
                .forEach(member -> byAssignmentKey.put(
                        member.profile.assignmentKey(),
                        member.assignment.assigned().keySet()));
    }

    /** The assignment epoch: the group epoch for which this was computed. */
    int epoch() {
        return epoch;
    }

    Set<PartitionId> of(ConsumerMember member) {
        return byAssignmentKey.getOrDefault(member.profile.assignmentKey(), Set.of());
    }

    boolean isReachedBy(ConsumerMember member) {
        MemberAssignment assignment = member.assignment;
        return assignment.epoch() >= epoch
                && assignment.revoking().isEmpty()
                && assignment.assigned().keySet().equals(of(member));
    }

    /** Call it when a member has been removed. */
    void forget(ConsumerMember member) {
        byAssignmentKey.remove(member.profile.assignmentKey());
        if (members.isEmpty()) {
            backoff.cancel();
            adopt(new HashMap<>(), Map.of());
        }
    }

    /** Computes a new target if members or topics have changed. The old one stands until that is possible. */
    void review() {
        if (!backoff.isSet()) {
            members.subscriptions.topics().ifPresent(this::review);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void review(Map<String, TopicSize> subscribed) {
        Map<String, TopicSize> before = topics;
        boolean isBehind = epoch < group.epoch();
        if (!isBehind && subscribed == before) {
            return;
        }
        Map<String, TopicSize> now = subscribed;
        if (!members.hasMemoryForTarget(partitionsIn(subscribed))) {
            now = withoutGrowth(subscribed, before == null ? heldAmong(subscribed) : before);
            members.subscriptions.forgetTopics();
            backOffAfter(subscribed);
        }
        if (!isBehind && now.equals(before) && regexMatchHash == members.subscriptions.regexMatchHash()) {
            topics = now;
            return;
        }
        Map<String, Set<PartitionId>> assignments =
                members.assignor().assign(members.subscriptions.subscribers(now), byAssignmentKey);
        backOffAfter(subscribed);
        // An epoch must stand for one target, or a member could lose a partition and still commit for it.
        if (isBehind
                || (before == null ? assignments.equals(byAssignmentKey) || group.resume() : announce(before, now))) {
            adopt(assignments, now);
        }
    }

    private void backOffAfter(Map<String, TopicSize> subscribed) {
        long work = partitionsIn(subscribed) + members.all().size() + members.subscriptions.nameCount();
        if (work > WORK_WITHOUT_BACKOFF) {
            backoff.setAfter(work / WORK_PER_MILLI);
        }
    }

    private void adopt(Map<String, Set<PartitionId>> assignments, Map<String, TopicSize> of) {
        Set<PartitionId> assigned = new HashSet<>();
        Invariant.check(
                assignments.values().stream().flatMap(Set::stream).allMatch(assigned::add),
                "a target assignment gives a partition to two members");
        byAssignmentKey = assignments;
        topics = of;
        regexMatchHash = members.subscriptions.regexMatchHash();
        epoch = group.epoch();
        members.countTarget(partitionsIn(of));
    }

    private boolean announce(Map<String, TopicSize> before, Map<String, TopicSize> now) {
        for (Map.Entry<String, TopicSize> topic : now.entrySet()) {
            TopicSize was = before.get(topic.getKey());
            TopicSize is = topic.getValue();
            if (was == null || !was.topicId().equals(is.topicId())) {
                return group.rebalance(Cause.TOPICS_CHANGED, RebalanceDetail.ofTopic(topic.getKey(), "was created"));
            }
            if (!was.equals(is)) {
                return group.rebalance(
                        Cause.PARTITIONS_ADDED,
                        RebalanceDetail.ofGrowth(topic.getKey(), was.partitions(), is.partitions()));
            }
        }
        RebalanceDetail detail = before.keySet().stream()
                .filter(name -> !now.containsKey(name))
                .findFirst()
                .map(name -> RebalanceDetail.ofTopic(name, "was deleted"))
                .orElse(RebalanceDetail.plain("The topics that a regex comes to have changed."));
        return group.rebalance(Cause.TOPICS_CHANGED, detail);
    }

    /** When the node is out of memory, a group goes on assigning only the partitions that it already had. */
    private static Map<String, TopicSize> withoutGrowth(
            Map<String, TopicSize> subscribed, Map<String, TopicSize> before) {
        Map<String, TopicSize> kept = new TreeMap<>(before);
        kept.keySet().retainAll(subscribed.keySet());
        kept.entrySet()
                .removeIf(topic -> !Objects.requireNonNull(subscribed.get(topic.getKey()))
                        .topicId()
                        .equals(topic.getValue().topicId()));
        return kept;
    }

    /**
     * The partitions that members own, for a new coordinator that does not know how far the old one let the group grow.
     */
    private Map<String, TopicSize> heldAmong(Map<String, TopicSize> subscribed) {
        Map<UUID, Integer> counts = members.all().stream()
                .flatMap(member -> member.assignment.all())
                .collect(Collectors.toMap(PartitionId::topicId, partition -> partition.index() + 1, Math::max));
        Map<String, TopicSize> held = new TreeMap<>();
        subscribed.forEach((name, extent) -> Optional.ofNullable(counts.get(extent.topicId()))
                .ifPresent(count -> held.put(name, new TopicSize(extent.topicId(), count))));
        return held;
    }

    private static long partitionsIn(Map<String, TopicSize> topics) {
        return topics.values().stream().mapToLong(TopicSize::partitions).sum();
    }
}
