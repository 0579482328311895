package io.tideline.coordinator.group.consumer;

import io.tideline.coordinator.group.consumer.GroupSubscriptions.Extent;
import io.tideline.coordinator.group.state.Rebalance.Cause;
import io.tideline.coordinator.group.state.RebalanceDetail;
import io.tideline.coordinator.runtime.Timers;
import io.tideline.protocol.PartitionId;
import java.util.HashMap;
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

    private static final int WORK_WITHOUT_REST = 1_000;

    private final ConsumerGroup group;
    private final ConsumerMembers members;
    private final Timers.Timer rest;
    private Map<String, Set<PartitionId>> byPlace = new HashMap<>();
    private int epoch;
    private long reach;

    /** The topics that it was computed from; null while it is only the members' loaded assignments. */
    private @Nullable Map<String, Extent> topics = Map.of();

    TargetAssignment(ConsumerGroup group, ConsumerMembers members, Timers timers) {
        this.group = group;
        this.members = members;
        this.rest = timers.of(() -> {});
    }

    void load(int groupEpoch) {
        epoch = groupEpoch;
        topics = null;
        members.all().stream()
                .filter(member -> !member.assignment.assigned().isEmpty())
                .forEach(member -> byPlace.put(
                        member.profile.place(), member.assignment.assigned().keySet()));
    }

    /** The assignment epoch: the group epoch for which this was computed. */
    int epoch() {
        return epoch;
    }

    Set<PartitionId> of(ConsumerMember member) {
        return byPlace.getOrDefault(member.profile.place(), Set.of());
    }

    boolean isReachedBy(ConsumerMember member) {
        MemberAssignment assignment = member.assignment;
        return assignment.epoch() >= epoch
                && assignment.revoking().isEmpty()
                && assignment.assigned().keySet().equals(of(member));
    }

    /** Call it when a member has been removed. */
    void forget(ConsumerMember member) {
        byPlace.remove(member.profile.place());
        if (members.isEmpty()) {
            rest.cancel();
            adopt(new HashMap<>(), Map.of());
        }
    }

    /** Computes a new target if members or topics have changed. The old one stands until that is possible. */
    void review() {
        if (!rest.isSet()) {
            members.subscriptions.topics().ifPresent(this::review);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void review(Map<String, Extent> subscribed) {
        Map<String, Extent> before = topics;
        boolean isBehind = epoch < group.epoch();
        if (!isBehind && subscribed == before) {
            return;
        }
        Map<String, Extent> now = subscribed;
        if (!members.hasMemoryForTarget(partitionsIn(subscribed))) {
            now = withoutGrowth(subscribed, before == null ? heldAmong(subscribed) : before);
            members.subscriptions.forgetTopics();
            restAfter(subscribed);
        }
        if (!isBehind && now.equals(before) && reach == members.subscriptions.reach()) {
            topics = now;
            return;
        }
        Map<String, Set<PartitionId>> shares = members.assignor().assign(members.subscriptions.audiences(now), byPlace);
        restAfter(subscribed);
        // An epoch must stand for one target, or a member could lose a partition and still commit for it.
        if (isBehind || (before == null ? shares.equals(byPlace) || group.resume() : announce(before, now))) {
            adopt(shares, now);
        }
    }

    private void restAfter(Map<String, Extent> subscribed) {
        long work = partitionsIn(subscribed) + members.all().size() + members.subscriptions.nameCount();
        if (work > WORK_WITHOUT_REST) {
            rest.setAfter(work / WORK_PER_MILLI);
        }
    }

    private void adopt(Map<String, Set<PartitionId>> shares, Map<String, Extent> of) {
        byPlace = shares;
        topics = of;
        reach = members.subscriptions.reach();
        epoch = group.epoch();
        members.countTarget(partitionsIn(of));
    }

    private boolean announce(Map<String, Extent> before, Map<String, Extent> now) {
        for (Map.Entry<String, Extent> topic : now.entrySet()) {
            Extent was = before.get(topic.getKey());
            Extent is = topic.getValue();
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
    private static Map<String, Extent> withoutGrowth(Map<String, Extent> subscribed, Map<String, Extent> before) {
        Map<String, Extent> kept = new TreeMap<>(before);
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
    private Map<String, Extent> heldAmong(Map<String, Extent> subscribed) {
        Map<UUID, Integer> counts = members.all().stream()
                .flatMap(member -> member.assignment.all())
                .collect(Collectors.toMap(PartitionId::topicId, partition -> partition.index() + 1, Math::max));
        Map<String, Extent> held = new TreeMap<>();
        subscribed.forEach((name, extent) -> Optional.ofNullable(counts.get(extent.topicId()))
                .ifPresent(count -> held.put(name, new Extent(extent.topicId(), count))));
        return held;
    }

    private static long partitionsIn(Map<String, Extent> topics) {
        return topics.values().stream().mapToLong(Extent::partitions).sum();
    }
}
