package io.tideline.coordinator.group.consumer;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.ConsumerGroupDescribeResponse;
import io.tideline.protocol.message.ConsumerGroupDescribeResponse.Assignment;
import io.tideline.protocol.message.ConsumerGroupDescribeResponse.DescribedGroup;
import io.tideline.protocol.message.ConsumerGroupDescribeResponse.TopicPartitions;
import java.util.Set;

/** Builds the ConsumerGroupDescribe view of a group. */
public final class ConsumerGroupView {
    private static final byte SPEAKS_CONSUMER_PROTOCOL = 1;

    private ConsumerGroupView() {}

    public static DescribedGroup.Builder of(String groupId, ConsumerGroup group, ClusterImage image) {
        return DescribedGroup.builder()
                .groupId(groupId)
                .groupState(group.state())
                .groupEpoch(group.epoch())
                .assignmentEpoch(group.members.isEmpty() ? group.epoch() : group.target.epoch())
                .assignorName(group.members.assignor().label())
                .members(group.members.all().stream()
                        .map(member -> of(member, group.target, image))
                        .toList());
    }

    private static ConsumerGroupDescribeResponse.Member of(
            ConsumerMember member, TargetAssignment target, ClusterImage image) {
        ConsumerMemberProfile profile = member.profile;
        MemberSubscription subscription = profile.subscription();
        return ConsumerGroupDescribeResponse.Member.builder()
                .memberId(member.id())
                .instanceId(profile.instanceId())
                .rackId(profile.rackId())
                .memberEpoch(
                        member.assignment.isAway()
                                ? ConsumerHeartbeatRequest.LEAVE_TEMPORARILY
                                : member.assignment.epoch())
                .clientId(profile.clientId())
                .clientHost(profile.clientHost())
                .subscribedTopicNames(subscription.names())
                .subscribedTopicRegex(subscription.hasRegex() ? subscription.regex() : null)
                .assignment(named(member.assignment.assigned().keySet(), image))
                .targetAssignment(named(target.of(member), image))
                .memberType(SPEAKS_CONSUMER_PROTOCOL)
                .build();
    }

    /** Leaves out the partitions of deleted topics. */
    private static Assignment named(Set<PartitionId> partitions, ClusterImage image) {
        return new Assignment(MemberAssignment.byTopic(
                        partitions,
                        (id, indexes) -> new TopicPartitions(
                                id, image.topic(id).map(Topic::name).orElse(""), indexes))
                .stream()
                .filter(topic -> !topic.topicName().isEmpty())
                .toList());
    }
}
