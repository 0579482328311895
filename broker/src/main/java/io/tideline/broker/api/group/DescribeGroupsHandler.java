package io.tideline.broker.api.group;

import io.tideline.broker.api.ClusterDescription;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.DescribeGroupsRequest;
import io.tideline.protocol.message.DescribeGroupsResponse;
import io.tideline.protocol.message.DescribeGroupsResponse.DescribedGroup;
import java.util.ArrayList;
import java.util.List;

/** Shows groups' states, members and assignments. */
final class DescribeGroupsHandler implements ApiHandler<DescribeGroupsRequest, DescribeGroupsResponse> {

    /** Older versions report an unknown group as Dead, with no error. */
    private static final int FIRST_VERSION_WITH_NOT_FOUND = 6;

    private final Shard shard;
    private final GroupCoordinators groups;

    DescribeGroupsHandler(Shard shard, GroupCoordinators groups) {
        this.shard = shard;
        this.groups = groups;
    }

    @Override
    public void handle(DescribeGroupsRequest request, Exchange<DescribeGroupsResponse> exchange) {
        int operations = ClusterDescription.groupOperations(request.includeAuthorizedOperations());
        shard.execute(() -> groups.awaitReload(request.groups(), () -> {
            List<DescribedGroup> found = new ArrayList<>();
            request.groups().stream()
                    .distinct()
                    .forEach(id -> groups.with(
                            id,
                            coordinator -> {
                                DescribedGroup.Builder group =
                                        coordinator.views().describe(id).authorizedOperations(operations);
                                if (exchange.version() < FIRST_VERSION_WITH_NOT_FOUND) {
                                    group.errorCode(ErrorCode.NONE.code());
                                }
                                found.add(group.build());
                            },
                            error -> found.add(DescribedGroup.builder()
                                    .groupId(id)
                                    .errorCode(error.code())
                                    .build())));
            exchange.respond(DescribeGroupsResponse.builder().groups(found).build());
        }));
    }
}
