package io.tideline.broker.api;

import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.partition.Partitions;
import io.tideline.protocol.message.ConsumerGroupDescribeRequest;
import io.tideline.protocol.message.ConsumerGroupDescribeResponse;
import io.tideline.protocol.message.ConsumerGroupDescribeResponse.DescribedGroup;
import java.util.ArrayList;
import java.util.List;

/** Shows groups of the consumer protocol: what each member has, and what it is to have. */
final class ConsumerGroupDescribeHandler
        implements ApiHandler<ConsumerGroupDescribeRequest, ConsumerGroupDescribeResponse> {

    private final Partitions partitions;

    ConsumerGroupDescribeHandler(Partitions partitions) {
        this.partitions = partitions;
    }

    @Override
    public void handle(ConsumerGroupDescribeRequest request, Exchange<ConsumerGroupDescribeResponse> exchange) {
        int operations = ClusterFacts.groupOperations(request.includeAuthorizedOperations());
        partitions.loop().execute(() -> {
            List<DescribedGroup> groups = new ArrayList<>();
            request.groupIds().stream()
                    .distinct()
                    .forEach(id -> partitions
                            .groups()
                            .withMembers(
                                    id,
                                    coordinator -> groups.add(coordinator
                                            .describeConsumers(id)
                                            .authorizedOperations(operations)
                                            .build()),
                                    error -> groups.add(DescribedGroup.builder()
                                            .groupId(id)
                                            .errorCode(error.code())
                                            .build())));
            exchange.respond(
                    ConsumerGroupDescribeResponse.builder().groups(groups).build());
        });
    }
}
