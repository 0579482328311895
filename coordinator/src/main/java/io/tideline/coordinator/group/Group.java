package io.tideline.coordinator.group;

import io.tideline.coordinator.group.classic.ClassicGroup;
import io.tideline.coordinator.group.consumer.ConsumerGroup;
import io.tideline.coordinator.group.state.GroupContext;
import io.tideline.coordinator.group.state.GroupMetadata;
import io.tideline.coordinator.group.state.GroupState;
import io.tideline.coordinator.group.state.StoredGroup;
import io.tideline.coordinator.memory.MemoryReserve;
import io.tideline.coordinator.memory.UsageHistory;
import io.tideline.coordinator.offsets.GroupOffsetStore;
import io.tideline.protocol.message.ListGroupsResponse.ListedGroup;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One group: its members and its committed offsets. Either may exist without the other. All members use one protocol,
 * so at most one of {@code classic} and {@code consumers} has any.
 */
record Group(
        String id,
        GroupMetadata metadata,
        ClassicGroup classic,
        ConsumerGroup consumers,
        GroupOffsetStore offsets,
        GroupContext context) {
    /** The heap that a group takes with no members and no offsets. */
    static final int BASE_BYTES = 3_072;

    static Group blank(String id, GroupContext context) {
        GroupMetadata metadata = new GroupMetadata(context.memory());
        return new Group(
                id,
                metadata,
                new ClassicGroup(id, context, metadata),
                new ConsumerGroup(id, context, metadata),
                new GroupOffsetStore(id, context),
                context);
    }

    void load(StoredGroup stored) {
        metadata.load(stored);
        classic.load(stored);
    }

    /** The current members. An empty group counts as classic, whose rules accept commits from non-members. */
    GroupMembers members() {
        return hasConsumerMembers() ? new GroupMembers.Consumer(consumers) : new GroupMembers.Classic(classic);
    }

    /** Whether it has no members. */
    boolean isEmpty() {
        return !hasClassicMembers() && !hasConsumerMembers();
    }

    GroupSnapshot snapshot() {
        return new GroupSnapshot(
                id,
                members().size(),
                offsets.byTopicId(),
                classic.consumerAssignments(),
                Stream.concat(consumers.assignedTopics(), lastTopics().stream()).collect(Collectors.toSet()));
    }

    /** The topics that the last members subscribed to, if the group is empty now. */
    List<UUID> lastTopics() {
        return isEmpty() ? metadata.lastTopics() : List.of();
    }

    boolean hasClassicMembers() {
        return classic.state() != GroupState.EMPTY;
    }

    boolean hasConsumerMembers() {
        return consumers.size() > 0;
    }

    /** An empty group is listed with the type of its last members. */
    ListedGroup listing() {
        GroupMembers members = consumers.isInUse() ? new GroupMembers.Consumer(consumers) : members();
        return new ListedGroup(id, metadata.generation().protocolType(), members.state(), members.type());
    }

    /** Whether deleting the group would lose nothing but its generation number. */
    boolean isAbandoned() {
        return isEmpty() && !classic.hasPendingMembers() && offsets.isEmpty();
    }

    /**
     * Whether it has no members, no pending member ids, and no offset commit that is in flight or in an open
     * transaction.
     */
    boolean isIdle() {
        return isEmpty() && !classic.hasPendingMembers() && !offsets.areChanging();
    }

    long sizeBytes() {
        return BASE_BYTES + context.memory().bytes();
    }

    /** The time of the last offset commit or completed rebalance. */
    long lastUseMillis() {
        long settledMillis = metadata.settledMillis();
        return Math.max(settledMillis, offsets.lastCommitMillis().orElse(settledMillis));
    }

    /** A group's lifetime starts at its first commit, and extends to now unless it is idle. */
    UsageHistory usage() {
        long lastUseMillis = lastUseMillis() + (isIdle() ? 0 : context.host().millisSince(lastUseMillis()));
        return UsageHistory.of(offsets.firstCommitMillis().orElse(lastUseMillis), lastUseMillis);
    }

    /** The memory that this group must leave free for others when it grows. */
    MemoryReserve reserve() {
        if (offsets.count() == 0) {
            return MemoryReserve.FOR_EXISTING;
        }
        // The group is making a request, so its last use is now.
        return UsageHistory.of(
                        offsets.firstCommitMillis().orElseThrow(),
                        context.host().nowMillis())
                .reserve();
    }
}
