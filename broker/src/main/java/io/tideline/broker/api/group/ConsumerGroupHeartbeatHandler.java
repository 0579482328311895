package io.tideline.broker.api.group;

import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.coordinator.group.consumer.ConsumerHeartbeatRequest;
import io.tideline.coordinator.group.state.GroupErrorResponses;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.message.ConsumerGroupHeartbeatRequest;
import io.tideline.protocol.message.ConsumerGroupHeartbeatResponse;
import java.util.Objects;

/** Lets a member of the consumer protocol join, stay and leave, and tells it its partitions. */
final class ConsumerGroupHeartbeatHandler
        implements ApiHandler<ConsumerGroupHeartbeatRequest, ConsumerGroupHeartbeatResponse> {

    private final Shard shard;
    private final GroupCoordinators groups;

    ConsumerGroupHeartbeatHandler(Shard shard, GroupCoordinators groups) {
        this.shard = shard;
        this.groups = groups;
    }

    @Override
    public void handle(ConsumerGroupHeartbeatRequest request, Exchange<ConsumerGroupHeartbeatResponse> exchange) {
        ConsumerHeartbeatRequest heartbeat = new ConsumerHeartbeatRequest(
                request,
                exchange.version(),
                Objects.requireNonNullElse(exchange.clientId(), ""),
                exchange.clientHost(),
                exchange.caller().principal());
        Runnable decide = () -> groups.with(
                request.groupId(),
                coordinator -> coordinator.heartbeat(heartbeat, exchange::respond),
                error -> exchange.respond(GroupErrorResponses.toHeartbeat(error, null)));
        heartbeat.refusal().ifPresentOrElse(exchange::respond, () -> {
            // Only a join waits for room: an existing member must not lose its session to a busy journal.
            if (request.memberEpoch() == 0) {
                shard.whenRoom(decide);
            } else {
                shard.execute(decide);
            }
        });
    }
}
