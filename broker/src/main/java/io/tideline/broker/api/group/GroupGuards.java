package io.tideline.broker.api.group;

import static io.tideline.broker.access.AuthorizedSplit.each;
import static io.tideline.protocol.ErrorCode.GROUP_AUTHORIZATION_FAILED;
import static io.tideline.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.tideline.protocol.acl.AclOperation.DELETE;
import static io.tideline.protocol.acl.AclOperation.DESCRIBE;
import static io.tideline.protocol.acl.AclOperation.READ;
import static io.tideline.protocol.acl.ResourceType.GROUP;
import static io.tideline.protocol.acl.ResourceType.TOPIC;

import io.tideline.broker.access.AuthorizationResult;
import io.tideline.broker.access.AuthorizedSplit;
import io.tideline.broker.access.Denials;
import io.tideline.broker.access.Rights;
import io.tideline.broker.access.TopicIds;
import io.tideline.coordinator.group.state.GroupErrorResponses;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.ConsumerGroupHeartbeatRequest;
import io.tideline.protocol.message.ConsumerGroupHeartbeatResponse;
import io.tideline.protocol.message.DeleteGroupsRequest;
import io.tideline.protocol.message.DeleteGroupsResponse;
import io.tideline.protocol.message.DeleteGroupsResponse.DeletableGroupResult;
import io.tideline.protocol.message.HeartbeatRequest;
import io.tideline.protocol.message.HeartbeatResponse;
import io.tideline.protocol.message.JoinGroupRequest;
import io.tideline.protocol.message.JoinGroupResponse;
import io.tideline.protocol.message.LeaveGroupRequest;
import io.tideline.protocol.message.LeaveGroupResponse;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestTopic;
import io.tideline.protocol.message.OffsetCommitResponse;
import io.tideline.protocol.message.OffsetCommitResponse.OffsetCommitResponsePartition;
import io.tideline.protocol.message.OffsetCommitResponse.OffsetCommitResponseTopic;
import io.tideline.protocol.message.OffsetDeleteRequest;
import io.tideline.protocol.message.OffsetDeleteRequest.OffsetDeleteRequestTopic;
import io.tideline.protocol.message.OffsetDeleteResponse;
import io.tideline.protocol.message.OffsetDeleteResponse.OffsetDeleteResponsePartition;
import io.tideline.protocol.message.OffsetDeleteResponse.OffsetDeleteResponseTopic;
import io.tideline.protocol.message.SyncGroupRequest;
import io.tideline.protocol.message.SyncGroupResponse;
import io.tideline.protocol.wire.Message;
import java.util.ArrayList;
import java.util.List;

/** The guards of the APIs by which members take part in groups and keep their offsets. */
public final class GroupGuards {
    private static final short DENIED = GROUP_AUTHORIZATION_FAILED.code();

    private GroupGuards() {}

    static AuthorizationResult<JoinGroupRequest, JoinGroupResponse> join(JoinGroupRequest request, Rights rights) {
        return AuthorizationResult.onlyIf(
                rights.grants(READ, GROUP, request.groupId()),
                request,
                () -> GroupErrorResponses.toJoin(GROUP_AUTHORIZATION_FAILED, ""));
    }

    static AuthorizationResult<SyncGroupRequest, SyncGroupResponse> sync(SyncGroupRequest request, Rights rights) {
        return AuthorizationResult.onlyIf(
                rights.grants(READ, GROUP, request.groupId()),
                request,
                () -> GroupErrorResponses.toSync(GROUP_AUTHORIZATION_FAILED));
    }

    static AuthorizationResult<HeartbeatRequest, HeartbeatResponse> heartbeat(HeartbeatRequest request, Rights rights) {
        return AuthorizationResult.onlyIf(
                rights.grants(READ, GROUP, request.groupId()), request, () -> new HeartbeatResponse(0, DENIED));
    }

    static AuthorizationResult<LeaveGroupRequest, LeaveGroupResponse> leave(LeaveGroupRequest request, Rights rights) {
        return AuthorizationResult.onlyIf(
                rights.grants(READ, GROUP, request.groupId()),
                request,
                () -> new LeaveGroupResponse(0, DENIED, List.of()));
    }

    /** The coordinator authorizes the topics that a regex matches, since those change between requests. */
    static AuthorizationResult<ConsumerGroupHeartbeatRequest, ConsumerGroupHeartbeatResponse> consumerHeartbeat(
            ConsumerGroupHeartbeatRequest request, Rights rights) {
        if (!rights.grants(READ, GROUP, request.groupId())) {
            return new AuthorizationResult.Barred<>(
                    GroupErrorResponses.toHeartbeat(GROUP_AUTHORIZATION_FAILED, Denials.message(READ, GROUP)));
        }
        List<String> topics = request.subscribedTopicNames();
        return AuthorizationResult.onlyIf(
                topics == null || topics.stream().allMatch(topic -> rights.grants(DESCRIBE, TOPIC, topic)),
                request,
                () -> GroupErrorResponses.toHeartbeat(TOPIC_AUTHORIZATION_FAILED, Denials.message(DESCRIBE, TOPIC)));
    }

    static AuthorizationResult<OffsetCommitRequest, OffsetCommitResponse> commit(
            OffsetCommitRequest request, Rights rights) {
        if (!rights.grants(READ, GROUP, request.groupId())) {
            return new AuthorizationResult.Barred<>(
                    GroupErrorResponses.toCommit(request, partition -> GROUP_AUTHORIZATION_FAILED));
        }
        return pass(
                request,
                AuthorizedSplit.of(
                        request.topics(),
                        topic -> rights.grants(READ, TOPIC, topic.name()),
                        topic -> new OffsetCommitResponseTopic(
                                topic.name(),
                                topic.topicId(),
                                each(
                                        topic.partitions(),
                                        one -> new OffsetCommitResponsePartition(
                                                one.partitionIndex(), TOPIC_AUTHORIZATION_FAILED.code())))));
    }

    /** Resolves the topic ids in newer requests to names. */
    static AuthorizationResult<OffsetCommitRequest, OffsetCommitResponse> withTopicNames(
            TopicIds topicIds, OffsetCommitRequest request, Rights rights) {
        if (request.topics().stream().allMatch(topic -> topic.topicId().equals(Message.NO_UUID))) {
            return new AuthorizationResult.Open<>(request);
        }
        List<OffsetCommitRequestTopic> named = new ArrayList<>();
        List<OffsetCommitResponseTopic> unknown = new ArrayList<>();
        for (OffsetCommitRequestTopic topic : request.topics()) {
            topicIds.nameOf(topic.topicId(), rights)
                    .ifPresentOrElse(
                            name -> named.add(new OffsetCommitRequestTopic(name, topic.topicId(), topic.partitions())),
                            () -> unknown.add(new OffsetCommitResponseTopic(
                                    "",
                                    topic.topicId(),
                                    each(
                                            topic.partitions(),
                                            one -> new OffsetCommitResponsePartition(
                                                    one.partitionIndex(), ErrorCode.UNKNOWN_TOPIC_ID.code())))));
        }
        return pass(request, new AuthorizedSplit<>(named, unknown));
    }

    private static AuthorizationResult<OffsetCommitRequest, OffsetCommitResponse> pass(
            OffsetCommitRequest request, AuthorizedSplit<OffsetCommitRequestTopic, OffsetCommitResponseTopic> split) {
        return split.pass(
                topics -> new OffsetCommitRequest(
                        request.groupId(),
                        request.generationIdOrMemberEpoch(),
                        request.memberId(),
                        request.groupInstanceId(),
                        request.retentionTimeMs(),
                        topics),
                OffsetCommitResponse::topics,
                topics -> new OffsetCommitResponse(0, topics));
    }

    public static AuthorizationResult<OffsetDeleteRequest, OffsetDeleteResponse> deleteOffsets(
            OffsetDeleteRequest request, Rights rights) {
        if (!rights.grants(DELETE, GROUP, request.groupId())) {
            return new AuthorizationResult.Barred<>(GroupErrorResponses.toOffsetDelete(GROUP_AUTHORIZATION_FAILED));
        }
        AuthorizedSplit<OffsetDeleteRequestTopic, OffsetDeleteResponseTopic> topics = AuthorizedSplit.of(
                request.topics(),
                topic -> rights.grants(READ, TOPIC, topic.name()),
                topic -> new OffsetDeleteResponseTopic(
                        topic.name(),
                        each(
                                topic.partitions(),
                                one -> new OffsetDeleteResponsePartition(
                                        one.partitionIndex(), TOPIC_AUTHORIZATION_FAILED.code()))));
        return new AuthorizationResult.Amended<>(
                new OffsetDeleteRequest(request.groupId(), topics.granted()),
                response -> response.errorCode() == ErrorCode.NONE.code()
                        ? new OffsetDeleteResponse(response.errorCode(), 0, topics.after(response.topics()))
                        : response);
    }

    static AuthorizationResult<DeleteGroupsRequest, DeleteGroupsResponse> delete(
            DeleteGroupsRequest request, Rights rights) {
        return AuthorizedSplit.of(
                        request.groupsNames(),
                        id -> rights.grants(DELETE, GROUP, id),
                        id -> new DeletableGroupResult(id, DENIED, null))
                .pass(
                        DeleteGroupsRequest::new,
                        DeleteGroupsResponse::results,
                        results -> new DeleteGroupsResponse(0, results));
    }
}
