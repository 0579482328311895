package io.tideline.broker.api.group;

import io.tideline.broker.api.ClusterDescription;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.message.ConsumerGroupDescribeRequest;
import io.tideline.protocol.message.ConsumerGroupDescribeResponse;
import io.tideline.protocol.message.ConsumerGroupDescribeResponse.DescribedGroup;
import java.util.ArrayList;
import java.util.List;

/** Describes groups of the consumer protocol, with each member's current and target assignment. */
final class ConsumerGroupDescribeHandler
        implements ApiHandler<ConsumerGroupDescribeRequest, ConsumerGroupDescribeResponse> {

    private final Shard shard;
    private final GroupCoordinators groups;

    ConsumerGroupDescribeHandler(Shard shard, GroupCoordinators groups) {
        this.shard = shard;
        this.groups = groups;
    }

    @Override
    public void handle(ConsumerGroupDescribeRequest request, Exchange<ConsumerGroupDescribeResponse> exchange) {
        int operations = ClusterDescription.groupOperations(request.includeAuthorizedOperations());
        shard.execute(() -> groups.awaitReload(request.groupIds(), () -> {
            List<DescribedGroup> found = new ArrayList<>();
            request.groupIds().stream()
                    .distinct()
                    .forEach(id -> groups.withMembers(
                            id,
                            coordinator -> found.add(coordinator
                                    .views()
                                    .describeConsumers(id)
                                    .authorizedOperations(operations)
                                    .build()),
                            error -> found.add(DescribedGroup.builder()
                                    .groupId(id)
                                    .errorCode(error.code())
                                    .build())));
            exchange.respond(
                    ConsumerGroupDescribeResponse.builder().groups(found).build());
        }));
    }
}
