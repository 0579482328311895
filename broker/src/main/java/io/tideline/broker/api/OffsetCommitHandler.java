package io.tideline.broker.api;

import io.tideline.broker.group.Answers;
import io.tideline.broker.group.Coordinators;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.message.OffsetCommitResponse;

/** Stores offsets, and answers once they are durable on every in-sync replica. */
final class OffsetCommitHandler implements ApiHandler<OffsetCommitRequest, OffsetCommitResponse> {

    private final Shard shard;
    private final Coordinators groups;

    OffsetCommitHandler(Shard shard, Coordinators groups) {
        this.shard = shard;
        this.groups = groups;
    }

    @Override
    public void handle(OffsetCommitRequest request, Exchange<OffsetCommitResponse> exchange) {
        shard.whenRoom(() -> groups.with(
                request.groupId(),
                coordinator -> coordinator.commit(request, exchange::respond),
                error -> exchange.respond(Answers.toCommit(request, partition -> error))));
    }
}
