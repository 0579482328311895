package io.tideline.coordinator.group;

import io.tideline.coordinator.group.classic.ClassicGroup;
import io.tideline.coordinator.group.consumer.ConsumerGroup;
import io.tideline.coordinator.group.state.GroupContext;
import io.tideline.coordinator.group.state.GroupMetadata;
import io.tideline.coordinator.group.state.GroupState;
import io.tideline.coordinator.memory.MemoryReserve;
import io.tideline.coordinator.memory.UsageHistory;
import io.tideline.coordinator.offsets.GroupOffsetStore;
import io.tideline.protocol.message.ListGroupsResponse.ListedGroup;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One group: who is in it, and how far it has read. Either may exist without the other. Its members all speak one
 * protocol, so at most one of {@code membership} and {@code consumers} has any.
 */
record Group(
        String id,
        GroupMetadata metadata,
        ClassicGroup classic,
        ConsumerGroup consumers,
        GroupOffsetStore offsets,
        GroupContext context) {
    /** What one takes with neither members nor offsets. */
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

    /** Those that it has. A group with none takes commits from outside, as the classic protocol has it. */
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

    /** What its last members subscribed to, if it has none. */
    List<UUID> lastTopics() {
        return isEmpty() ? metadata.lastTopics() : List.of();
    }

    boolean hasClassicMembers() {
        return classic.state() != GroupState.EMPTY;
    }

    boolean hasConsumerMembers() {
        return consumers.size() > 0;
    }

    /** With no members, it is of the type that its last ones were. */
    ListedGroup listing() {
        GroupMembers members = consumers.isInUse() ? new GroupMembers.Consumer(consumers) : members();
        return new ListedGroup(id, metadata.generation.protocolType(), members.state(), members.type());
    }

    /** Whether nothing but its last generation would be lost with it. */
    boolean isAbandoned() {
        return isEmpty() && !classic.hasInvitations() && offsets.isEmpty();
    }

    /** Whether it has no members, expects none, and has no commit under way or in a transaction. */
    boolean isIdle() {
        return isEmpty() && !classic.hasInvitations() && !offsets.areChanging();
    }

    long sizeBytes() {
        return BASE_BYTES + context.memory().bytes();
    }

    /** When it last committed, or a round ended. */
    long lastUseMillis() {
        long settledMillis = metadata.settledMillis;
        return Math.max(settledMillis, offsets.lastCommitMillis().orElse(settledMillis));
    }

    /** Its life begins with its first commit, and goes on for as long as it is not idle. */
    UsageHistory usage() {
        long lastUseMillis = lastUseMillis() + (isIdle() ? 0 : context.host().millisSince(lastUseMillis()));
        return UsageHistory.of(offsets.firstCommitMillis().orElse(lastUseMillis), lastUseMillis);
    }

    /** What it must leave for others when it grows. */
    MemoryReserve reserve() {
        if (offsets.count() == 0) {
            return MemoryReserve.FOR_EXISTING;
        }
        // Its request shows that it is in use now.
        return UsageHistory.of(
                        offsets.firstCommitMillis().orElseThrow(),
                        context.host().nowMillis())
                .reserve();
    }
}
