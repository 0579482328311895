package io.tideline.broker.api.group;

import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.coordinator.group.classic.JoinRequest;
import io.tideline.coordinator.group.state.GroupErrorResponses;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.message.JoinGroupRequest;
import io.tideline.protocol.message.JoinGroupResponse;
import java.util.Objects;

/** Answers once all of a group's members have joined. */
final class JoinGroupHandler implements ApiHandler<JoinGroupRequest, JoinGroupResponse> {

    private final Shard shard;
    private final GroupCoordinators groups;

    JoinGroupHandler(Shard shard, GroupCoordinators groups) {
        this.shard = shard;
        this.groups = groups;
    }

    @Override
    public void handle(JoinGroupRequest request, Exchange<JoinGroupResponse> exchange) {
        JoinRequest join = new JoinRequest(
                request,
                exchange.version(),
                Objects.requireNonNullElse(exchange.clientId(), ""),
                exchange.clientHost());
        shard.whenRoom(() -> groups.withMembers(
                request.groupId(),
                coordinator -> coordinator.join(join, exchange::respond),
                error -> exchange.respond(GroupErrorResponses.toJoin(error, request.memberId()))));
    }
}
