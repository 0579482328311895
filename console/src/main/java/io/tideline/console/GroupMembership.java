package io.tideline.console;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.consumer.ConsumerProtocol;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.ConsumerGroupDescribeRequest;
import io.tideline.protocol.message.ConsumerGroupDescribeResponse;
import io.tideline.protocol.message.DescribeGroupsRequest;
import io.tideline.protocol.message.DescribeGroupsResponse;
import io.tideline.protocol.message.DescribeRebalancesRequest;
import io.tideline.protocol.message.DescribeRebalancesResponse.LastRebalance;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A group's members, in either protocol.
 *
 * @param lastRebalance blank for a group with members, unless it comes from {@link #withLastRebalance}
 */
record GroupMembership(String state, String protocol, List<Member> all, LastRebalance lastRebalance) {
    private static final LastRebalance NO_REBALANCE = LastRebalance.builder().build();

    record Member(String id, String clientId, String host, NavigableMap<String, List<Integer>> assignment) {}

    static GroupMembership of(Viewer viewer, String group) {
        return one(viewer, group, GroupMembership::isIdle);
    }

    static GroupMembership withLastRebalance(Viewer viewer, String group) {
        return one(viewer, group, any -> true);
    }

    /**
     * Describes those of one coordinator's groups that exist. For a single group, it fails with the coordinator's
     * error.
     */
    static CompletableFuture<Map<String, GroupMembership>> ofAll(Viewer viewer, int coordinator, List<String> groups) {
        return describe(viewer, coordinator, groups, GroupMembership::isIdle);
    }

    /** The topics that the group reads, or read last. A topic may appear more than once. */
    Stream<String> topics() {
        return Stream.concat(
                all.stream().flatMap(member -> member.assignment().keySet().stream()),
                lastRebalance.lastTopics().stream());
    }

    /** Only such a group has last topics. */
    private boolean isIdle() {
        return all.isEmpty();
    }

    private static GroupMembership one(Viewer viewer, String group, Predicate<GroupMembership> needsRebalance) {
        GroupMembership members = Viewer.await(
                        describe(viewer, new GroupQueries(viewer).coordinatorOf(group), List.of(group), needsRebalance))
                .get(group);
        if (members == null) {
            throw GroupQueries.unknown(group);
        }
        return members;
    }

    private static CompletableFuture<Map<String, GroupMembership>> describe(
            Viewer viewer, int coordinator, List<String> groups, Predicate<GroupMembership> needsRebalance) {
        return membersOf(viewer, coordinator, groups).thenCompose(found -> {
            List<String> asked = found.entrySet().stream()
                    .filter(group -> needsRebalance.test(group.getValue()))
                    .map(Map.Entry::getKey)
                    .toList();
            if (asked.isEmpty()) {
                return CompletableFuture.completedFuture(found);
            }
            return viewer.ask(coordinator, Apis.DESCRIBE_REBALANCES, new DescribeRebalancesRequest(asked))
                    .thenApply(rebalances -> {
                        for (LastRebalance last : rebalances.groups()) {
                            found.computeIfPresent(
                                    last.groupId(),
                                    (id, members) ->
                                            new GroupMembership(members.state, members.protocol, members.all, last));
                        }
                        return found;
                    });
        });
    }

    private static CompletableFuture<Map<String, GroupMembership>> membersOf(
            Viewer viewer, int coordinator, List<String> groups) {
        return viewer.ask(coordinator, Apis.DESCRIBE_GROUPS, new DescribeGroupsRequest(groups, false))
                .thenCombine(
                        viewer.ask(
                                coordinator,
                                Apis.CONSUMER_GROUP_DESCRIBE,
                                new ConsumerGroupDescribeRequest(groups, false)),
                        (classic, newer) -> {
                            Map<String, GroupMembership> found = new HashMap<>();
                            for (DescribeGroupsResponse.DescribedGroup group : classic.groups()) {
                                if (groups.size() == 1) {
                                    ProblemException.check(group.errorCode(), null);
                                }
                                if (group.errorCode() == ErrorCode.NONE.code()
                                        && !group.groupState().equals("Dead")) {
                                    found.put(group.groupId(), ofClassic(group));
                                }
                            }
                            for (ConsumerGroupDescribeResponse.DescribedGroup group : newer.groups()) {
                                if (group.errorCode() == ErrorCode.NONE.code()) {
                                    found.put(
                                            group.groupId(),
                                            new GroupMembership(
                                                    group.groupState(),
                                                    "consumer protocol",
                                                    group.members().stream()
                                                            .map(GroupMembership::memberOf)
                                                            .toList(),
                                                    NO_REBALANCE));
                                } else if (groups.size() == 1
                                        && group.errorCode() != ErrorCode.GROUP_ID_NOT_FOUND.code()) {
                                    ProblemException.check(group.errorCode(), group.errorMessage());
                                }
                            }
                            return found;
                        });
    }

    private static GroupMembership ofClassic(DescribeGroupsResponse.DescribedGroup classic) {
        boolean consumes = classic.protocolType().equals(ConsumerProtocol.TYPE);
        return new GroupMembership(
                classic.groupState(),
                "classic protocol",
                classic.members().stream()
                        .map(member -> new Member(
                                member.memberId(),
                                member.clientId(),
                                member.clientHost(),
                                consumes ? ConsumerProtocol.assigned(member.memberAssignment()) : new TreeMap<>()))
                        .toList(),
                NO_REBALANCE);
    }

    private static Member memberOf(ConsumerGroupDescribeResponse.Member member) {
        NavigableMap<String, List<Integer>> assignment = new TreeMap<>();
        member.assignment().topicPartitions().forEach(topic -> assignment.put(topic.topicName(), topic.partitions()));
        return new Member(member.memberId(), member.clientId(), member.clientHost(), assignment);
    }
}
