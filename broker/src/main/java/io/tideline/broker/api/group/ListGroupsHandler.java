package io.tideline.broker.api.group;

import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.ListGroupsRequest;
import io.tideline.protocol.message.ListGroupsResponse;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** Lists the groups that this node coordinates. */
final class ListGroupsHandler implements ApiHandler<ListGroupsRequest, ListGroupsResponse> {

    private final Shard shard;
    private final GroupCoordinators groups;

    ListGroupsHandler(Shard shard, GroupCoordinators groups) {
        this.shard = shard;
        this.groups = groups;
    }

    @Override
    public void handle(ListGroupsRequest request, Exchange<ListGroupsResponse> exchange) {
        Set<String> states =
                request.statesFilter().stream().map(ListGroupsHandler::fold).collect(Collectors.toSet());
        Set<String> types =
                request.typesFilter().stream().map(ListGroupsHandler::fold).collect(Collectors.toSet());
        shard.execute(() -> {
            ListGroupsResponse.Builder response = ListGroupsResponse.builder();
            groups.list()
                    .ifPresentOrElse(
                            groups -> response.groups(groups.stream()
                                    .filter(group -> states.isEmpty() || states.contains(fold(group.groupState())))
                                    .filter(group -> types.isEmpty() || types.contains(group.groupType()))
                                    .toList()),
                            () -> response.errorCode(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS.code()));
            exchange.respond(response.build());
        });
    }

    private static String fold(String name) {
        return name.strip().toLowerCase(Locale.ROOT);
    }
}
