package io.tideline.broker.api.group;

import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.coordinator.group.GroupCoordinator;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.LeaveGroupRequest;
import io.tideline.protocol.message.LeaveGroupRequest.MemberIdentity;
import io.tideline.protocol.message.LeaveGroupResponse;
import io.tideline.protocol.message.LeaveGroupResponse.MemberResponse;

/** Takes members out of a group. */
final class LeaveGroupHandler implements ApiHandler<LeaveGroupRequest, LeaveGroupResponse> {
    private static final int FIRST_VERSION_WITH_SEVERAL = 3;

    private final Shard shard;
    private final GroupCoordinators groups;

    LeaveGroupHandler(Shard shard, GroupCoordinators groups) {
        this.shard = shard;
        this.groups = groups;
    }

    @Override
    public void handle(LeaveGroupRequest request, Exchange<LeaveGroupResponse> exchange) {
        shard.whenRoom(() -> groups.withMembers(
                request.groupId(),
                coordinator -> exchange.respond(leave(coordinator, request, exchange.version())),
                error -> exchange.respond(responseOf(error))));
    }

    private static LeaveGroupResponse leave(GroupCoordinator coordinator, LeaveGroupRequest request, int version) {
        if (version < FIRST_VERSION_WITH_SEVERAL) {
            return responseOf(coordinator.leave(request.groupId(), new MemberIdentity(request.memberId(), null, null)));
        }
        return LeaveGroupResponse.builder()
                .members(request.members().stream()
                        .map(member -> new MemberResponse(
                                member.memberId(),
                                member.groupInstanceId(),
                                coordinator.leave(request.groupId(), member).code()))
                        .toList())
                .build();
    }

    private static LeaveGroupResponse responseOf(ErrorCode error) {
        return LeaveGroupResponse.builder().errorCode(error.code()).build();
    }
}
