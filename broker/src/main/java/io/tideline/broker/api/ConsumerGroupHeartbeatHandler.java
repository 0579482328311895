package io.tideline.broker.api;

import io.tideline.broker.group.Answers;
import io.tideline.broker.group.Beat;
import io.tideline.broker.group.Coordinators;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.message.ConsumerGroupHeartbeatRequest;
import io.tideline.protocol.message.ConsumerGroupHeartbeatResponse;
import java.util.Objects;

/** Lets a member of the consumer protocol join, stay and leave, and tells it its partitions. */
final class ConsumerGroupHeartbeatHandler
        implements ApiHandler<ConsumerGroupHeartbeatRequest, ConsumerGroupHeartbeatResponse> {

    private final Shard shard;
    private final Coordinators groups;

    ConsumerGroupHeartbeatHandler(Shard shard, Coordinators groups) {
        this.shard = shard;
        this.groups = groups;
    }

    @Override
    public void handle(ConsumerGroupHeartbeatRequest request, Exchange<ConsumerGroupHeartbeatResponse> exchange) {
        Beat beat = new Beat(
                request,
                exchange.version(),
                Objects.requireNonNullElse(exchange.clientId(), ""),
                exchange.clientHost(),
                exchange.caller().principal());
        Runnable decide = () -> groups.with(
                request.groupId(),
                coordinator -> coordinator.heartbeat(beat, exchange::respond),
                error -> exchange.respond(Answers.toBeat(error, null)));
        beat.refusal().ifPresentOrElse(exchange::respond, () -> {
            // A member that is there must not lose its session to a journal that is busy.
            if (request.memberEpoch() == 0) {
                shard.whenRoom(decide);
            } else {
                shard.execute(decide);
            }
        });
    }
}
