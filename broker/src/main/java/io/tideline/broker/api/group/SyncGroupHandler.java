package io.tideline.broker.api.group;

import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.coordinator.group.state.GroupErrorResponses;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.SyncGroupRequest;
import io.tideline.protocol.message.SyncGroupResponse;

/** Answers with a member's partitions once the leader's assignment is durable. */
final class SyncGroupHandler implements ApiHandler<SyncGroupRequest, SyncGroupResponse> {

    private static final int FIRST_VERSION_WITH_PROTOCOL = 5;

    private final Shard shard;
    private final GroupCoordinators groups;

    SyncGroupHandler(Shard shard, GroupCoordinators groups) {
        this.shard = shard;
        this.groups = groups;
    }

    @Override
    public void handle(SyncGroupRequest request, Exchange<SyncGroupResponse> exchange) {
        if (exchange.version() >= FIRST_VERSION_WITH_PROTOCOL
                && (request.protocolType() == null || request.protocolName() == null)) {
            exchange.respond(GroupErrorResponses.toSync(ErrorCode.INCONSISTENT_GROUP_PROTOCOL));
            return;
        }
        // Clients do not expect COORDINATOR_LOAD_IN_PROGRESS here.
        shard.whenRoom(() -> groups.withMembers(
                request.groupId(),
                coordinator -> coordinator.sync(request, exchange::respond),
                error -> exchange.respond(GroupErrorResponses.toSync(
                        error == ErrorCode.COORDINATOR_LOAD_IN_PROGRESS ? ErrorCode.REBALANCE_IN_PROGRESS : error))));
    }
}
