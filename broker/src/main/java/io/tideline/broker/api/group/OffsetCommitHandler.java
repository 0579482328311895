package io.tideline.broker.api.group;

import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.coordinator.group.state.GroupErrorResponses;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.message.OffsetCommitResponse;

/** Stores offsets, and answers once they are durable on every in-sync replica. */
final class OffsetCommitHandler implements ApiHandler<OffsetCommitRequest, OffsetCommitResponse> {

    private final Shard shard;
    private final GroupCoordinators groups;

    OffsetCommitHandler(Shard shard, GroupCoordinators groups) {
        this.shard = shard;
        this.groups = groups;
    }

    @Override
    public void handle(OffsetCommitRequest request, Exchange<OffsetCommitResponse> exchange) {
        shard.whenRoom(() -> groups.withReloaded(
                request.groupId(),
                coordinator -> coordinator.commit(request, exchange::respond),
                error -> exchange.respond(GroupErrorResponses.toCommit(request, partition -> error))));
    }
}
