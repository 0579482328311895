package io.tideline.broker.api.group;

import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.coordinator.group.state.GroupErrorResponses;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.message.OffsetDeleteRequest;
import io.tideline.protocol.message.OffsetDeleteResponse;
import java.util.List;

/** Deletes some of a group's offsets. */
final class OffsetDeleteHandler implements ApiHandler<OffsetDeleteRequest, OffsetDeleteResponse> {

    private final Shard shard;
    private final GroupCoordinators groups;

    OffsetDeleteHandler(Shard shard, GroupCoordinators groups) {
        this.shard = shard;
        this.groups = groups;
    }

    @Override
    public void handle(OffsetDeleteRequest request, Exchange<OffsetDeleteResponse> exchange) {
        shard.execute(() -> groups.awaitReload(
                List.of(request.groupId()),
                () -> groups.withMembers(
                        request.groupId(),
                        coordinator -> coordinator.deleteOffsets(request, exchange::respond),
                        error -> exchange.respond(GroupErrorResponses.toOffsetDelete(error)))));
    }
}
