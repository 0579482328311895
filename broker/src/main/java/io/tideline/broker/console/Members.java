package io.tideline.broker.console;

import io.tideline.broker.group.ConsumerProtocol;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.ConsumerGroupDescribeRequest;
import io.tideline.protocol.message.ConsumerGroupDescribeResponse;
import io.tideline.protocol.message.DescribeGroupsRequest;
import io.tideline.protocol.message.DescribeGroupsResponse;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Who is in a group, whichever protocol it speaks. */
record Members(String state, String protocol, List<Member> all) {

    record Member(String id, String clientId, String host, NavigableMap<String, List<Integer>> assignment) {}

    static Members of(Viewer viewer, String group) {
        int coordinator = new Groups(viewer).coordinatorOf(group);
        ConsumerGroupDescribeResponse.DescribedGroup newer = viewer.call(
                        coordinator,
                        Apis.CONSUMER_GROUP_DESCRIBE,
                        new ConsumerGroupDescribeRequest(List.of(group), false))
                .groups()
                .get(0);
        if (newer.errorCode() != ErrorCode.GROUP_ID_NOT_FOUND.code()) {
            ProblemException.check(newer.errorCode(), newer.errorMessage());
            return new Members(
                    newer.groupState(),
                    "consumer protocol",
                    newer.members().stream().map(Members::memberOf).toList());
        }
        DescribeGroupsResponse.DescribedGroup classic = viewer.call(
                        coordinator, Apis.DESCRIBE_GROUPS, new DescribeGroupsRequest(List.of(group), false))
                .groups()
                .get(0);
        ProblemException.check(classic.errorCode(), null);
        if (classic.groupState().equals("Dead")) {
            throw Groups.unknown(group);
        }
        boolean consumes = classic.protocolType().equals(ConsumerProtocol.TYPE);
        return new Members(
                classic.groupState(),
                "classic protocol",
                classic.members().stream()
                        .map(member -> new Member(
                                member.memberId(),
                                member.clientId(),
                                member.clientHost(),
                                consumes ? ConsumerProtocol.assigned(member.memberAssignment()) : new TreeMap<>()))
                        .toList());
    }

    private static Member memberOf(ConsumerGroupDescribeResponse.Member member) {
        NavigableMap<String, List<Integer>> assignment = new TreeMap<>();
        member.assignment().topicPartitions().forEach(topic -> assignment.put(topic.topicName(), topic.partitions()));
        return new Member(member.memberId(), member.clientId(), member.clientHost(), assignment);
    }
}
