package io.tideline.broker.api.group;

import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.HeartbeatRequest;
import io.tideline.protocol.message.HeartbeatResponse;
import java.util.function.Consumer;

/** Keeps a member's session alive, and tells it of a rebalance. */
final class HeartbeatHandler implements ApiHandler<HeartbeatRequest, HeartbeatResponse> {

    private final Shard shard;
    private final GroupCoordinators groups;

    HeartbeatHandler(Shard shard, GroupCoordinators groups) {
        this.shard = shard;
        this.groups = groups;
    }

    @Override
    public void handle(HeartbeatRequest request, Exchange<HeartbeatResponse> exchange) {
        Consumer<ErrorCode> answer = error -> exchange.respond(
                HeartbeatResponse.builder().errorCode(error.code()).build());
        // Any error makes some clients rejoin, and no session expires while its group is loading.
        shard.execute(() -> groups.withMembers(
                request.groupId(),
                coordinator -> answer.accept(coordinator.heartbeat(request)),
                error -> answer.accept(error == ErrorCode.COORDINATOR_LOAD_IN_PROGRESS ? ErrorCode.NONE : error)));
    }
}
