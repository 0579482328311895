package io.tideline.broker.api;

import io.tideline.broker.access.GroupViewGuards;
import io.tideline.broker.access.Rights;
import io.tideline.broker.group.RebalanceDetail;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.partition.Partitions;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeRebalancesRequest;
import io.tideline.protocol.message.DescribeRebalancesResponse;
import io.tideline.protocol.message.DescribeRebalancesResponse.LastRebalance;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Tideline's own API, which says why each of some groups last rebalanced. */
final class DescribeRebalancesHandler implements ApiHandler<DescribeRebalancesRequest, DescribeRebalancesResponse> {

    private final Partitions partitions;

    DescribeRebalancesHandler(Partitions partitions) {
        this.partitions = partitions;
    }

    @Override
    public void handle(DescribeRebalancesRequest request, Exchange<DescribeRebalancesResponse> exchange) {
        Rights rights = partitions.authorizer().rightsOf(exchange.caller(), Apis.DESCRIBE_REBALANCES.name());
        Function<RebalanceDetail, String> shown = GroupViewGuards.detailsFor(rights);
        partitions.loop().execute(() -> {
            List<LastRebalance> groups = new ArrayList<>();
            request.groupIds().stream()
                    .distinct()
                    .forEach(id -> partitions
                            .groups()
                            .with(
                                    id,
                                    coordinator -> groups.add(coordinator.lastRebalance(id, shown, rights::sees)),
                                    error -> groups.add(LastRebalance.builder()
                                            .groupId(id)
                                            .errorCode(error.code())
                                            .build())));
            exchange.respond(new DescribeRebalancesResponse(groups));
        });
    }
}
