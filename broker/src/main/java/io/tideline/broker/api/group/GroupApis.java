package io.tideline.broker.api.group;

import static io.tideline.broker.access.GuardedApis.guarded;
import static io.tideline.broker.access.GuardedApis.resolved;

import io.tideline.broker.access.GuardedApis;
import io.tideline.broker.access.TopicIds;
import io.tideline.broker.api.ApiContext;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.wire.Message;

/** The APIs of groups and their offsets. */
public final class GroupApis {
    private GroupApis() {}

    public static void register(GuardedApis apis, ApiContext node) {
        Shard shard = node.shard();
        GroupCoordinators groups = node.groups();
        TopicIds topicIds = new TopicIds(node::image);
        apis.serve(Apis.JOIN_GROUP, GroupGuards::join, countedByGroup(shard, new JoinGroupHandler(shard, groups)))
                .serve(Apis.SYNC_GROUP, GroupGuards::sync, countedByGroup(shard, new SyncGroupHandler(shard, groups)))
                .serve(Apis.HEARTBEAT, GroupGuards::heartbeat, new HeartbeatHandler(shard, groups))
                .serve(Apis.LEAVE_GROUP, GroupGuards::leave, new LeaveGroupHandler(shard, groups))
                .serve(
                        Apis.CONSUMER_GROUP_HEARTBEAT,
                        GroupGuards::consumerHeartbeat,
                        new ConsumerGroupHeartbeatHandler(shard, groups))
                .serve(
                        Apis.CONSUMER_GROUP_DESCRIBE,
                        GroupViewGuards::describeConsumers,
                        new ConsumerGroupDescribeHandler(shard, groups))
                .serve(
                        Apis.OFFSET_COMMIT,
                        resolved(
                                (request, rights) -> GroupGuards.withTopicNames(topicIds, request, rights),
                                guarded(GroupGuards::commit, new OffsetCommitHandler(shard, groups))))
                .serve(Apis.OFFSET_FETCH, new OffsetFetchHandler(shard, groups, topicIds))
                .serve(Apis.OFFSET_DELETE, GroupGuards::deleteOffsets, new OffsetDeleteHandler(shard, groups))
                .serve(Apis.LIST_GROUPS, GroupViewGuards::list, new ListGroupsHandler(shard, groups))
                .serve(Apis.DESCRIBE_GROUPS, GroupViewGuards::describe, new DescribeGroupsHandler(shard, groups))
                .serve(Apis.DELETE_GROUPS, GroupGuards::delete, new DeleteGroupsHandler(shard, groups))
                .serve(Apis.DESCRIBE_REBALANCES, new DescribeRebalancesHandler(shard, groups));
    }

    /**
     * For a request that may wait minutes for the rest of its group. Once the coordinator has it, its memory is charged
     * to the group instead of the listener. The handler must use {@link Shard#whenRoom}, which keeps its tasks in
     * order.
     */
    private static <RequestT extends Message, ResponseT extends Message> ApiHandler<RequestT, ResponseT> countedByGroup(
            Shard shard, ApiHandler<RequestT, ResponseT> handler) {
        return (request, exchange) -> {
            handler.handle(request, exchange);
            shard.whenRoom(exchange::doneWithRequest);
        };
    }
}
