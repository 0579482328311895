package io.tideline.broker.api;

import io.tideline.broker.group.Answers;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.partition.Partitions;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.message.OffsetCommitResponse;

/** Stores offsets, and answers once they are durable on every in-sync replica. */
final class OffsetCommitHandler implements ApiHandler<OffsetCommitRequest, OffsetCommitResponse> {

    private final Partitions partitions;

    OffsetCommitHandler(Partitions partitions) {
        this.partitions = partitions;
    }

    @Override
    public void handle(OffsetCommitRequest request, Exchange<OffsetCommitResponse> exchange) {
        partitions.whenRoom(() -> partitions
                .groups()
                .with(
                        request.groupId(),
                        coordinator -> coordinator.commit(request, exchange::respond),
                        error -> exchange.respond(Answers.toCommit(request, partition -> error))));
    }
}
