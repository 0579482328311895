package io.tideline.broker.group;

import io.tideline.protocol.message.DescribeGroupsResponse.DescribedGroup;
import io.tideline.protocol.message.DescribeGroupsResponse.DescribedGroupMember;
import java.util.Objects;

/** One group: who is in it, and how far it has read. Either may exist without the other. */
record Group(String id, Membership membership, Offsets offsets) {
    Group(String id, GroupContext context) {
        this(id, new Membership(id, context), new Offsets(id, context));
    }

    /** Whether nothing but its last generation would be lost with it. */
    boolean isAbandoned() {
        return membership.state() == GroupState.EMPTY && !membership.roster.hasInvitations() && offsets.isEmpty();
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
