package io.tideline.coordinator.group;

import io.tideline.coordinator.group.classic.ClassicGroup;
import io.tideline.coordinator.group.consumer.ConsumerGroup;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.LeaveGroupRequest.MemberIdentity;
import io.tideline.protocol.message.OffsetCommitRequest;
import java.util.Optional;
import java.util.Set;

/** A group's members, by the protocol that they speak. A new type of group is a new case here, and a package of its own. */
sealed interface GroupMembers {
    /** The group type, as ListGroups shows it. */
    String type();

    /** The group state, by its name in Kafka's protocol. */
    String state();

    int size();

    /** The subscribed topics, or empty if they are not known. */
    Optional<Set<String>> topics();

    ErrorCode checkCommit(OffsetCommitRequest request);

    ErrorCode remove(MemberIdentity member);

    record Classic(ClassicGroup group) implements GroupMembers {
        @Override
        public String type() {
            return "classic";
        }

        @Override
        public String state() {
            return group.state().label;
        }

        @Override
        public int size() {
            return group.size();
        }

        @Override
        public Optional<Set<String>> topics() {
            return group.topics();
        }

        @Override
        public ErrorCode checkCommit(OffsetCommitRequest request) {
            return group.checkCommit(
                    request.memberId(), request.groupInstanceId(), request.generationIdOrMemberEpoch());
        }

        @Override
        public ErrorCode remove(MemberIdentity member) {
            return group.leave(member.memberId(), member.groupInstanceId(), member.reason());
        }
    }

    /** Members of the consumer protocol (KIP-848). */
    record Consumer(ConsumerGroup group) implements GroupMembers {
        @Override
        public String type() {
            return "consumer";
        }

        @Override
        public String state() {
            return group.state();
        }

        @Override
        public int size() {
            return group.size();
        }

        @Override
        public Optional<Set<String>> topics() {
            return group.topics();
        }

        @Override
        public ErrorCode checkCommit(OffsetCommitRequest request) {
            return group.checkCommit(request);
        }

        @Override
        public ErrorCode remove(MemberIdentity member) {
            return group.remove(member.memberId(), member.groupInstanceId(), member.reason());
        }
    }
}
