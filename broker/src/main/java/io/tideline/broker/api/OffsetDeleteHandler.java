package io.tideline.broker.api;

import io.tideline.broker.group.Answers;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.partition.Partitions;
import io.tideline.protocol.message.OffsetDeleteRequest;
import io.tideline.protocol.message.OffsetDeleteResponse;

/** Deletes some of a group's offsets. */
final class OffsetDeleteHandler implements ApiHandler<OffsetDeleteRequest, OffsetDeleteResponse> {

    private final Partitions partitions;

    OffsetDeleteHandler(Partitions partitions) {
        this.partitions = partitions;
    }

    @Override
    public void handle(OffsetDeleteRequest request, Exchange<OffsetDeleteResponse> exchange) {
        partitions
                .loop()
                .execute(() -> partitions
                        .groups()
                        .withMembers(
                                request.groupId(),
                                coordinator -> coordinator.deleteOffsets(request, exchange::respond),
                                error -> exchange.respond(Answers.toOffsetDelete(error))));
    }
}
