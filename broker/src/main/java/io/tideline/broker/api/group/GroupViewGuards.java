package io.tideline.broker.api.group;

import static io.tideline.broker.access.AuthorizedSplit.each;
import static io.tideline.broker.access.AuthorizedSplit.only;
import static io.tideline.protocol.ErrorCode.GROUP_AUTHORIZATION_FAILED;
import static io.tideline.protocol.acl.AclOperation.DESCRIBE;
import static io.tideline.protocol.acl.ResourceType.GROUP;
import static io.tideline.protocol.acl.ResourceType.TOPIC;

import io.tideline.broker.access.AuthorizationResult;
import io.tideline.broker.access.AuthorizedSplit;
import io.tideline.broker.access.Denials;
import io.tideline.broker.access.Rights;
import io.tideline.coordinator.group.state.RebalanceDetail;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.acl.ResourceType;
import io.tideline.protocol.consumer.ConsumerProtocol;
import io.tideline.protocol.message.ConsumerGroupDescribeRequest;
import io.tideline.protocol.message.ConsumerGroupDescribeResponse;
import io.tideline.protocol.message.DescribeGroupsRequest;
import io.tideline.protocol.message.DescribeGroupsResponse;
import io.tideline.protocol.message.DescribeGroupsResponse.DescribedGroupMember;
import io.tideline.protocol.message.DescribeRebalancesRequest;
import io.tideline.protocol.message.DescribeRebalancesResponse;
import io.tideline.protocol.message.DescribeRebalancesResponse.LastRebalance;
import io.tideline.protocol.message.ListGroupsRequest;
import io.tideline.protocol.message.ListGroupsResponse;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The guards of the APIs that show groups. The right to describe a group is no right to learn the names of its topics. */
final class GroupViewGuards {
    private static final short DENIED = GROUP_AUTHORIZATION_FAILED.code();

    private GroupViewGuards() {}

    static AuthorizationResult<ListGroupsRequest, ListGroupsResponse> list(ListGroupsRequest request, Rights rights) {
        return rights.allowsOnCluster(DESCRIBE)
                ? new AuthorizationResult.Open<>(request)
                : new AuthorizationResult.Amended<>(
                        request,
                        all -> new ListGroupsResponse(
                                0,
                                all.errorCode(),
                                only(all.groups(), group -> rights.allows(DESCRIBE, GROUP, group.groupId()))));
    }

    static AuthorizationResult<DescribeGroupsRequest, DescribeGroupsResponse> describe(
            DescribeGroupsRequest request, Rights rights) {
        boolean withOperations = request.includeAuthorizedOperations();
        boolean whole = rights.seesEveryTopic();
        return AuthorizedSplit.of(
                        request.groups(),
                        id -> rights.grants(DESCRIBE, GROUP, id),
                        id -> DescribeGroupsResponse.DescribedGroup.builder()
                                .groupId(id)
                                .errorCode(DENIED)
                                .build())
                .pass(
                        ids -> new DescribeGroupsRequest(ids, withOperations),
                        response -> each(response.groups(), group -> shown(group, whole, withOperations, rights)),
                        groups -> new DescribeGroupsResponse(0, groups));
    }

    static AuthorizationResult<ConsumerGroupDescribeRequest, ConsumerGroupDescribeResponse> describeConsumers(
            ConsumerGroupDescribeRequest request, Rights rights) {
        boolean withOperations = request.includeAuthorizedOperations();
        return AuthorizedSplit.of(request.groupIds(), id -> rights.grants(DESCRIBE, GROUP, id), id -> hidden(id, GROUP))
                .pass(
                        ids -> new ConsumerGroupDescribeRequest(ids, withOperations),
                        response -> each(response.groups(), group -> shown(group, withOperations, rights)),
                        groups -> new ConsumerGroupDescribeResponse(0, groups));
    }

    static AuthorizationResult<DescribeRebalancesRequest, DescribeRebalancesResponse> describeRebalances(
            DescribeRebalancesRequest request, Rights rights) {
        return AuthorizedSplit.of(
                        request.groupIds(),
                        id -> rights.grants(DESCRIBE, GROUP, id),
                        id -> LastRebalance.builder()
                                .groupId(id)
                                .errorCode(DENIED)
                                .build())
                .pass(
                        DescribeRebalancesRequest::new,
                        DescribeRebalancesResponse::groups,
                        DescribeRebalancesResponse::new);
    }

    /**
     * Chooses how much of a rebalance's detail a caller sees. The handler applies it, since the response does not say
     * which topic a sentence names.
     */
    static Function<RebalanceDetail, String> detailsFor(Rights rights) {
        if (rights.areUnlimited() || rights.seesEveryTopic()) {
            return RebalanceDetail::text;
        }
        return detail -> detail.topic() != null && rights.sees(detail.topic()) ? detail.text() : detail.redacted();
    }

    private static DescribeGroupsResponse.DescribedGroup shown(
            DescribeGroupsResponse.DescribedGroup group, boolean whole, boolean withOperations, Rights rights) {
        return new DescribeGroupsResponse.DescribedGroup(
                group.errorCode(),
                group.errorMessage(),
                group.groupId(),
                group.groupState(),
                group.protocolType(),
                group.protocolData(),
                whole
                        ? group.members()
                        : redactedMembers(group, rights)
                                .orElseGet(() -> each(
                                        group.members(),
                                        member -> withBytes(member, ByteBuffer.allocate(0), ByteBuffer.allocate(0)))),
                withOperations ? rights.operationsOn(GROUP, group.groupId()) : group.authorizedOperations());
    }

    /**
     * Empty unless every member's bytes can be shown. Those of protocols other than the consumer's may name any topic.
     */
    private static Optional<List<DescribedGroupMember>> redactedMembers(
            DescribeGroupsResponse.DescribedGroup group, Rights rights) {
        if (!group.protocolType().equals(ConsumerProtocol.TYPE)) {
            return Optional.empty();
        }
        MemberRedaction redaction = new MemberRedaction(rights::sees);
        List<DescribedGroupMember> members = new ArrayList<>();
        for (DescribedGroupMember member : group.members()) {
            Optional<ByteBuffer> subscription = redaction.ofSubscription(member.memberMetadata());
            Optional<ByteBuffer> assignment = redaction.ofAssignment(member.memberAssignment());
            if (subscription.isEmpty() || assignment.isEmpty()) {
                return Optional.empty();
            }
            members.add(withBytes(member, subscription.get(), assignment.get()));
        }
        return Optional.of(members);
    }

    private static DescribedGroupMember withBytes(
            DescribedGroupMember member, ByteBuffer subscription, ByteBuffer assignment) {
        return new DescribedGroupMember(
                member.memberId(),
                member.groupInstanceId(),
                member.clientId(),
                member.clientHost(),
                subscription,
                assignment);
    }

    private static ConsumerGroupDescribeResponse.DescribedGroup shown(
            ConsumerGroupDescribeResponse.DescribedGroup group, boolean withOperations, Rights rights) {
        if (!group.members().stream()
                .flatMap(GroupViewGuards::topicsOf)
                .distinct()
                .allMatch(topic -> rights.grants(DESCRIBE, TOPIC, topic))) {
            return hidden(group.groupId(), TOPIC);
        }
        return new ConsumerGroupDescribeResponse.DescribedGroup(
                group.errorCode(),
                group.errorMessage(),
                group.groupId(),
                group.groupState(),
                group.groupEpoch(),
                group.assignmentEpoch(),
                group.assignorName(),
                group.members(),
                withOperations ? rights.operationsOn(GROUP, group.groupId()) : group.authorizedOperations());
    }

    private static Stream<String> topicsOf(ConsumerGroupDescribeResponse.Member member) {
        return Stream.concat(
                member.subscribedTopicNames().stream(),
                Stream.of(member.assignment(), member.targetAssignment())
                        .flatMap(assignment -> assignment.topicPartitions().stream())
                        .map(ConsumerGroupDescribeResponse.TopicPartitions::topicName));
    }

    private static ConsumerGroupDescribeResponse.DescribedGroup hidden(String groupId, ResourceType lacking) {
        Refusal why = Denials.of(DESCRIBE, lacking);
        return ConsumerGroupDescribeResponse.DescribedGroup.builder()
                .groupId(groupId)
                .errorCode(why.error().code())
                .errorMessage(why.message())
                .build();
    }
}
