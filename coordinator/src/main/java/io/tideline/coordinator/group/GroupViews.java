package io.tideline.coordinator.group;

import io.tideline.coordinator.group.consumer.ConsumerGroupView;
import io.tideline.coordinator.group.state.RebalanceDetail;
import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.ConsumerGroupDescribeResponse;
import io.tideline.protocol.message.DescribeGroupsResponse.DescribedGroup;
import io.tideline.protocol.message.DescribeRebalancesResponse.LastRebalance;
import io.tideline.protocol.message.ListGroupsResponse.ListedGroup;
import io.tideline.protocol.text.UserText;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What one coordinator shows of its groups. Owned by the shard's loop. */
public final class GroupViews {
    private final GroupTable table;
    private final CoordinatorContext host;

    GroupViews(GroupTable table, CoordinatorContext host) {
        this.table = table;
        this.host = host;
    }

    /** Describes only classic groups, as Kafka's DescribeGroups does. */
    public DescribedGroup.Builder describe(String groupId) {
        Group group = table.find(groupId);
        return group == null || group.consumers().isInUse()
                ? DescribedGroup.builder()
                        .groupId(groupId)
                        .groupState("Dead")
                        .errorCode(ErrorCode.GROUP_ID_NOT_FOUND.code())
                        .errorMessage("Group " + UserText.quote(groupId)
                                + (group == null ? " does not exist." : " uses the consumer protocol."))
                : group.classic().describe();
    }

    public ConsumerGroupDescribeResponse.DescribedGroup.Builder describeConsumers(String groupId) {
        Group group = table.find(groupId);
        if (group != null && group.consumers().isInUse()) {
            return ConsumerGroupView.of(groupId, group.consumers(), host.image());
        }
        return ConsumerGroupDescribeResponse.DescribedGroup.builder()
                .groupId(groupId)
                .errorCode(ErrorCode.GROUP_ID_NOT_FOUND.code())
                .errorMessage("Group " + UserText.quote(groupId)
                        + (group == null ? " does not exist." : " uses the classic protocol."));
    }

    /** {@code shown} chooses how much of the detail the caller sees, and {@code seesTopic} which topics. */
    public LastRebalance lastRebalance(
            String groupId, Function<RebalanceDetail, String> shown, Predicate<String> seesTopic) {
        LastRebalance.Builder answer = LastRebalance.builder().groupId(groupId);
        Group group = table.find(groupId);
        if (group == null) {
            return answer.errorCode(ErrorCode.GROUP_ID_NOT_FOUND.code()).build();
        }
        Optional.ofNullable(group.metadata().lastRebalance())
                .ifPresent(last -> answer.cause(last.cause().name())
                        .detail(shown.apply(last.detail()))
                        .startedMs(last.startedMillis()));
        return answer.generation(group.metadata().generation().number())
                .lastTopics(group.lastTopics().stream()
                        .flatMap(id -> host.image().topic(id).stream())
                        .map(Topic::name)
                        .filter(seesTopic)
                        .sorted()
                        .toList())
                .build();
    }

    Stream<ListedGroup> list() {
        return table.all().map(Group::listing);
    }

    Stream<GroupSnapshot> snapshots() {
        return table.all().map(Group::snapshot);
    }
}
