package io.tideline.broker.group;

import io.tideline.broker.coordinator.Reserve;
import io.tideline.broker.coordinator.Tenure;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.DescribeGroupsResponse.DescribedGroup;
import io.tideline.protocol.message.DescribeGroupsResponse.DescribedGroupMember;
import io.tideline.protocol.message.ListGroupsResponse.ListedGroup;
import io.tideline.protocol.message.OffsetCommitRequest;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One group: who is in it, and how far it has read. Either may exist without the other. Its members all speak one
 * protocol, so at most one of {@code membership}, which is the classic one's, and {@code consumers} has any.
 */
record Group(String id, Membership membership, ConsumerGroup consumers, Offsets offsets, GroupContext context) {
    /** What one takes with neither members nor offsets. */
    static final int BASE_BYTES = 3_072;

    static Group blank(String id, GroupContext context) {
        Membership classic = new Membership(id, context);
        return new Group(id, classic, new ConsumerGroup(id, context, classic), new Offsets(id, context), context);
    }

    /** Whether it has no members. */
    boolean isEmpty() {
        return !hasClassicMembers() && !hasConsumerMembers();
    }

    GroupStanding standing() {
        boolean consumes = membership.generation().protocolType().equals(ConsumerProtocol.TYPE);
        return new GroupStanding(
                id,
                membership.size() + consumers.roster.all().size(),
                offsets.byTopicId(),
                consumes
                        ? membership.roster.all().stream()
                                .map(member -> member.assignment.duplicate())
                                .toList()
                        : List.of(),
                Stream.concat(
                                consumers.roster.all().stream()
                                        .flatMap(member -> member.holding.all())
                                        .map(PartitionId::topicId),
                                lastTopics().stream())
                        .collect(Collectors.toSet()));
    }

    /** What its last members subscribed to, if it has none. */
    List<UUID> lastTopics() {
        return isEmpty() ? membership.lastTopics() : List.of();
    }

    boolean hasClassicMembers() {
        return membership.state() != GroupState.EMPTY;
    }

    boolean hasConsumerMembers() {
        return !consumers.roster.isEmpty();
    }

    /** What the members subscribe to; empty if that cannot be told. */
    Optional<Set<String>> topics() {
        return hasConsumerMembers() ? consumers.topics() : membership.topics();
    }

    ErrorCode checkCommit(OffsetCommitRequest request) {
        return hasConsumerMembers()
                ? consumers.checkCommit(request)
                : membership.checkCommit(
                        request.memberId(), request.groupInstanceId(), request.generationIdOrMemberEpoch());
    }

    ListedGroup listing() {
        return new ListedGroup(
                id,
                membership.generation().protocolType(),
                consumers.isInUse() ? consumers.state() : membership.state().label,
                consumers.isInUse() ? "consumer" : "classic");
    }

    /** Whether nothing but its last generation would be lost with it. */
    boolean isAbandoned() {
        return isEmpty() && !membership.roster.hasInvitations() && offsets.isEmpty();
    }

    /** Whether it has no members, expects none, and has no commit under way or in a transaction. */
    boolean isIdle() {
        return isEmpty() && !membership.roster.hasInvitations() && !offsets.areChanging();
    }

    long sizeBytes() {
        return BASE_BYTES + context.memory().bytes();
    }

    /** When it last committed, or a round ended. */
    long lastUseMillis() {
        long settledMillis = membership.settledMillis();
        return Math.max(settledMillis, offsets.lastCommitMillis().orElse(settledMillis));
    }

    /** Its life begins with its first commit, and goes on for as long as it is not idle. */
    Tenure tenure() {
        long lastUseMillis = lastUseMillis() + (isIdle() ? 0 : context.host().millisSince(lastUseMillis()));
        return Tenure.of(offsets.firstCommitMillis().orElse(lastUseMillis), lastUseMillis);
    }

    /** What it must leave for others when it grows. */
    Reserve reserve() {
        if (offsets.count() == 0) {
            return Reserve.FOR_EXISTING;
        }
        // Its request shows that it is in use now.
        return Tenure.of(
                        offsets.firstCommitMillis().orElseThrow(),
                        context.host().nowMillis())
                .reserve();
    }

    DescribedGroup.Builder describe() {
        Generation generation = membership.generation();
        boolean stable = membership.state() == GroupState.STABLE;
        return DescribedGroup.builder()
                .groupId(id)
                .groupState(membership.state().label)
                .protocolType(generation.protocolType())
                .protocolData(stable ? Objects.requireNonNull(generation.protocol()) : "")
                .members(membership.roster.all().stream()
                        .map(member -> new DescribedGroupMember(
                                member.id,
                                member.profile.instanceId(),
                                member.profile.clientId(),
                                member.profile.clientHost(),
                                stable ? generation.metadataOf(member) : Member.NO_BYTES,
                                member.assignment))
                        .toList());
    }
}
