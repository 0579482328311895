package io.tideline.broker.api;

import io.tideline.broker.group.Answers;
import io.tideline.broker.group.Coordinators;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.message.OffsetDeleteRequest;
import io.tideline.protocol.message.OffsetDeleteResponse;

/** Deletes some of a group's offsets. */
final class OffsetDeleteHandler implements ApiHandler<OffsetDeleteRequest, OffsetDeleteResponse> {

    private final Shard shard;
    private final Coordinators groups;

    OffsetDeleteHandler(Shard shard, Coordinators groups) {
        this.shard = shard;
        this.groups = groups;
    }

    @Override
    public void handle(OffsetDeleteRequest request, Exchange<OffsetDeleteResponse> exchange) {
        shard.execute(() -> groups.withMembers(
                request.groupId(),
                coordinator -> coordinator.deleteOffsets(request, exchange::respond),
                error -> exchange.respond(Answers.toOffsetDelete(error))));
    }
}
