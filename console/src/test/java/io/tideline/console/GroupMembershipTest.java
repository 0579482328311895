package io.tideline.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.ConsumerGroupDescribeResponse;
import io.tideline.protocol.message.DescribeGroupsResponse;
import io.tideline.protocol.message.DescribeGroupsResponse.DescribedGroup;
import io.tideline.protocol.message.DescribeGroupsResponse.DescribedGroupMember;
import io.tideline.protocol.message.DescribeRebalancesRequest;
import io.tideline.protocol.message.DescribeRebalancesResponse;
import io.tideline.protocol.message.DescribeRebalancesResponse.LastRebalance;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The group "busy" has a member, "idle" has none, and no other exists. */
class GroupMembershipTest {
    private final ScriptedNode node = new ScriptedNode();

    @BeforeEach
    void script() {
        node.on(
                Apis.DESCRIBE_GROUPS,
                request -> DescribeGroupsResponse.builder()
                        .groups(request.groups().stream()
                                .map(GroupMembershipTest::described)
                                .toList())
                        .build());
        node.on(
                Apis.CONSUMER_GROUP_DESCRIBE,
                request -> ConsumerGroupDescribeResponse.builder()
                        .groups(request.groupIds().stream()
                                .map(id -> ConsumerGroupDescribeResponse.DescribedGroup.builder()
                                        .groupId(id)
                                        .errorCode(ErrorCode.GROUP_ID_NOT_FOUND.code())
                                        .build())
                                .toList())
                        .build());
        node.on(
                Apis.DESCRIBE_REBALANCES,
                request -> new DescribeRebalancesResponse(request.groupIds().stream()
                        .map(id -> LastRebalance.builder()
                                .groupId(id)
                                .detail("A member of " + id + " left.")
                                .build())
                        .toList()));
    }

    @Test
    void onlyGroupsWithNoMembersAreAskedForTheirLastTopics() {
        Map<String, GroupMembership> found = describe("busy", "idle", "gone");

        assertThat(found).containsOnlyKeys("busy", "idle");
        assertThat(found.get("idle").lastRebalance().detail()).isEqualTo("A member of idle left.");
        assertThat(node.requests(DescribeRebalancesRequest.class))
                .containsExactly(new DescribeRebalancesRequest(List.of("idle")));
    }

    @Test
    void nothingMoreIsAskedIfEveryGroupHasMembers() {
        describe("busy", "gone");

        assertThat(node.requests(DescribeRebalancesRequest.class)).isEmpty();
    }

    private Map<String, GroupMembership> describe(String... groups) {
        return GroupMembership.ofAll(node.viewer(Map.of()), ScriptedNode.ID, List.of(groups))
                .join();
    }

    private static DescribedGroup described(String id) {
        return DescribedGroup.builder()
                .groupId(id)
                .groupState(Map.of("busy", "Stable", "idle", "Empty").getOrDefault(id, "Dead"))
                .members(
                        id.equals("busy")
                                ? List.of(DescribedGroupMember.builder().build())
                                : List.of())
                .build();
    }
}
