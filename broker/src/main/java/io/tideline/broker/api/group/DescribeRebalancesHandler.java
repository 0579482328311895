package io.tideline.broker.api.group;

import io.tideline.broker.access.GuardedApis;
import io.tideline.broker.access.GuardedApis.CheckingHandler;
import io.tideline.broker.access.Rights;
import io.tideline.broker.listener.Exchange;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.coordinator.group.state.RebalanceDetail;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.message.DescribeRebalancesRequest;
import io.tideline.protocol.message.DescribeRebalancesResponse;
import io.tideline.protocol.message.DescribeRebalancesResponse.LastRebalance;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Tideline's own API, which says why each of some groups last rebalanced. */
final class DescribeRebalancesHandler
        implements CheckingHandler<DescribeRebalancesRequest, DescribeRebalancesResponse> {

    private final Shard shard;
    private final GroupCoordinators groups;

    DescribeRebalancesHandler(Shard shard, GroupCoordinators groups) {
        this.shard = shard;
        this.groups = groups;
    }

    @Override
    public void handle(
            DescribeRebalancesRequest request, Rights rights, Exchange<DescribeRebalancesResponse> exchange) {
        GuardedApis.guarded(GroupViewGuards::describeRebalances, (allowed, inner) -> describe(allowed, rights, inner))
                .handle(request, rights, exchange);
    }

    private void describe(
            DescribeRebalancesRequest request, Rights rights, Exchange<DescribeRebalancesResponse> exchange) {
        Function<RebalanceDetail, String> shown = GroupViewGuards.detailsFor(rights);
        shard.execute(() -> groups.awaitReload(request.groupIds(), () -> {
            List<LastRebalance> found = new ArrayList<>();
            request.groupIds().stream()
                    .distinct()
                    .forEach(id -> groups.with(
                            id,
                            coordinator -> found.add(coordinator.views().lastRebalance(id, shown, rights::sees)),
                            error -> found.add(LastRebalance.builder()
                                    .groupId(id)
                                    .errorCode(error.code())
                                    .build())));
            exchange.respond(new DescribeRebalancesResponse(found));
        }));
    }
}
