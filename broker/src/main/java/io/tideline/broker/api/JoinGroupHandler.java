package io.tideline.broker.api;

import io.tideline.broker.group.Answers;
import io.tideline.broker.group.Coordinators;
import io.tideline.broker.group.Join;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.message.JoinGroupRequest;
import io.tideline.protocol.message.JoinGroupResponse;
import java.util.Objects;

/** Answers once all of a group's members have joined. */
final class JoinGroupHandler implements ApiHandler<JoinGroupRequest, JoinGroupResponse> {

    private final Shard shard;
    private final Coordinators groups;

    JoinGroupHandler(Shard shard, Coordinators groups) {
        this.shard = shard;
        this.groups = groups;
    }

    @Override
    public void handle(JoinGroupRequest request, Exchange<JoinGroupResponse> exchange) {
        Join join = new Join(
                request,
                exchange.version(),
                Objects.requireNonNullElse(exchange.clientId(), ""),
                exchange.clientHost());
        shard.whenRoom(() -> groups.withMembers(
                request.groupId(),
                coordinator -> coordinator.join(join, exchange::respond),
                error -> exchange.respond(Answers.toJoin(error, request.memberId()))));
    }
}
