package io.tideline.coordinator.group;

import io.tideline.coordinator.group.state.GroupConfig;
import io.tideline.coordinator.offsets.GroupOffsetStore;
import io.tideline.coordinator.offsets.NamedPartition;
import io.tideline.coordinator.offsets.OffsetCommit;
import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.log.replication.Replicas;
import io.tideline.protocol.PartitionId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One pass that expires offsets and abandoned groups. An idle group's offset expires only once the records at that
 * offset are deleted too: without it, a consumer that returns would read them all again, or skip them.
 */
final class OffsetExpiry {
    private record Idle(GroupCoordinator coordinator, Group group, NamedPartition partition) {}

    private final Replicas replicas;
    private final CoordinatorContext host;
    private final long retentionMillis;
    private final Map<PartitionId, List<Idle>> idle = new LinkedHashMap<>();

    OffsetExpiry(Replicas replicas, CoordinatorContext host, GroupConfig config) {
        this.replicas = replicas;
        this.host = host;
        this.retentionMillis = config.offsetsRetention().toMillis();
    }

    static void dropDeletedTopics(Group group) {
        GroupOffsetStore offsets = group.offsets();
        offsets.delete(offsets.settled(offset -> !offsets.hasTopic(offset)), outcome -> {});
    }

    void run(List<GroupCoordinator> coordinators) {
        for (GroupCoordinator coordinator : coordinators) {
            for (Group group : coordinator.groups()) {
                dropDeletedTopics(group);
                if (group.isAbandoned()) {
                    coordinator.delete(group.id(), error -> {});
                } else {
                    collect(coordinator, group);
                }
            }
        }
        idle.forEach((id, offsets) -> host.image()
                .partition(id)
                .ifPresent(partition -> replicas.findStart(
                        id, partition.leader(), start -> offsets.forEach(one -> expire(one, id, start)))));
    }

    private void collect(GroupCoordinator coordinator, Group group) {
        for (NamedPartition partition : group.offsets().settled(offset -> isIdle(group, offset))) {
            group.offsets()
                    .get(partition)
                    .ifPresent(offset -> idle.computeIfAbsent(
                                    new PartitionId(offset.topicId(), partition.index()), id -> new ArrayList<>())
                            .add(new Idle(coordinator, group, partition)));
        }
    }

    /** The log start offset may have come from another node after a delay, so everything is checked again. */
    private void expire(Idle one, PartitionId id, long startOffset) {
        GroupOffsetStore offsets = one.group().offsets();
        if (!one.coordinator().partition().hasEnded()
                && offsets.isSettled(
                        one.partition(),
                        offset -> isIdle(one.group(), offset)
                                && offset.topicId().equals(id.topicId())
                                && offset.offset() < startOffset)) {
            offsets.delete(List.of(one.partition()), outcome -> {});
        }
    }

    private boolean isIdle(Group group, OffsetCommit offset) {
        return group.isEmpty()
                && host.millisSince(Math.max(group.metadata().settledMillis(), offset.timeMillis())) >= retentionMillis;
    }
}
