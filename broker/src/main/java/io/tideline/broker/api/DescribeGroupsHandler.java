package io.tideline.broker.api;

import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.partition.Partitions;
import io.tideline.protocol.message.DescribeGroupsRequest;
import io.tideline.protocol.message.DescribeGroupsResponse;
import io.tideline.protocol.message.DescribeGroupsResponse.DescribedGroup;
import java.util.ArrayList;
import java.util.List;

/** Shows groups' states, members and assignments. */
final class DescribeGroupsHandler implements ApiHandler<DescribeGroupsRequest, DescribeGroupsResponse> {

    private final Partitions partitions;

    DescribeGroupsHandler(Partitions partitions) {
        this.partitions = partitions;
    }

    @Override
    public void handle(DescribeGroupsRequest request, Exchange<DescribeGroupsResponse> exchange) {
        int operations = ClusterFacts.groupOperations(request.includeAuthorizedOperations());
        partitions.loop().execute(() -> {
            List<DescribedGroup> groups = new ArrayList<>();
            request.groups().stream()
                    .distinct()
                    .forEach(id -> partitions
                            .groups()
                            .with(
                                    id,
                                    coordinator -> groups.add(coordinator
                                            .describe(id)
                                            .authorizedOperations(operations)
                                            .build()),
                                    error -> groups.add(DescribedGroup.builder()
                                            .groupId(id)
                                            .errorCode(error.code())
                                            .build())));
            exchange.respond(DescribeGroupsResponse.builder().groups(groups).build());
        });
    }
}
