package io.tideline.broker.api;

import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.partition.Partitions;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.HeartbeatRequest;
import io.tideline.protocol.message.HeartbeatResponse;
import java.util.function.Consumer;

/** Keeps a member's session alive, and tells it of a rebalance. */
final class HeartbeatHandler implements ApiHandler<HeartbeatRequest, HeartbeatResponse> {

    private final Partitions partitions;

    HeartbeatHandler(Partitions partitions) {
        this.partitions = partitions;
    }

    @Override
    public void handle(HeartbeatRequest request, Exchange<HeartbeatResponse> exchange) {
        Consumer<ErrorCode> answer = error -> exchange.respond(
                HeartbeatResponse.builder().errorCode(error.code()).build());
        // Any error would have some clients join again, and no session runs out while its group is being loaded.
        partitions
                .loop()
                .execute(() -> partitions
                        .groups()
                        .withMembers(
                                request.groupId(),
                                coordinator -> answer.accept(coordinator.heartbeat(request)),
                                error -> answer.accept(
                                        error == ErrorCode.COORDINATOR_LOAD_IN_PROGRESS ? ErrorCode.NONE : error)));
    }
}
