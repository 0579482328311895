package io.tideline.broker.group;

import io.tideline.protocol.message.JoinGroupResponse;
import io.tideline.protocol.message.JoinGroupResponse.JoinGroupResponseMember;
import io.tideline.protocol.message.SyncGroupResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a round of joins has settled.
 *
 * @param protocol null, like the leader, in a group with no members
 */
record Generation(
        int number,
        String protocolType,
        @Nullable String protocol,
        @Nullable String leader) {
    static final Generation NONE = new Generation(0, "", null, null);

    Generation ofType(String type) {
        return new Generation(number, type, protocol, leader);
    }

    Generation ledBy(String memberId) {
        return new Generation(number, protocolType, protocol, memberId);
    }

    boolean isLedBy(Member member) {
        return member.id.equals(leader);
    }

    ByteBuffer metadataOf(Member member) {
        return member.profile.metadata(Objects.requireNonNull(protocol));
    }

    /** The leader is shown every member's metadata, from which it makes the assignment. */
    JoinGroupResponse.Builder joined(Member member, Roster roster) {
        List<Member> shown = isLedBy(member) ? roster.all() : List.of();
        return JoinGroupResponse.builder()
                .generationId(number)
                .protocolType(protocolType)
                .protocolName(protocol)
                .leader(Objects.requireNonNull(leader))
                .memberId(member.id)
                .members(shown.stream()
                        .map(one -> new JoinGroupResponseMember(one.id, one.profile.instanceId(), metadataOf(one)))
                        .toList());
    }

    SyncGroupResponse synced(Member member) {
        return SyncGroupResponse.builder()
                .protocolType(protocolType)
                .protocolName(protocol)
                .assignment(member.assignment)
                .build();
    }
}
