package io.tideline.integration.conformance.group;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.RawPartition;
import java.util.List;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroupMember;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GroupAdminIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    private static String topic;

    private RawGroup group;

    @BeforeAll
    static void createTopic(Cluster cluster) {
        topic = RawPartition.create(cluster).topic();
    }

    @BeforeEach
    void findCoordinator(Cluster cluster) {
        group = RawGroup.fresh(cluster);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 4})
    void nodeListsOnlyTheGroupsThatItCoordinates(int version, Cluster cluster) {
        new RawMember(group).settle();

        assertThat(list(group.node(), version))
                .extracting(ListedGroup::groupId, ListedGroup::protocolType)
                .contains(tuple(group.id(), "consumer"));
        for (ClusterNode other : cluster.nodesOtherThan(group.node())) {
            assertThat(list(other, version)).map(ListedGroup::groupId).doesNotContain(group.id());
        }
    }

    @Test
    void listIsFilteredByStateInAnyCase(Cluster cluster) {
        RawGroup idle = group.neighbour(cluster);
        idle.commit(topic, 1);
        new RawMember(group).settle();
        ListedGroup stable = new ListedGroup()
                .setGroupId(group.id())
                .setProtocolType("consumer")
                .setGroupState("Stable");
        ListedGroup empty =
                new ListedGroup().setGroupId(idle.id()).setProtocolType("").setGroupState("Empty");

        assertThat(list(group.node(), 4, "Stable")).contains(stable).doesNotContain(empty);
        assertThat(list(group.node(), 4, "EMPTY")).contains(empty).doesNotContain(stable);
        assertThat(list(group.node(), 4, "stable", "Empty")).contains(stable, empty);
        assertThat(list(group.node(), 4, "Asleep")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5})
    void stableGroupIsDescribedWithItsMembers(int version) {
        RawMember member = new RawMember(group).settle();

        assertThat(group.describe(version))
                .isEqualTo(new DescribedGroup()
                        .setGroupId(group.id())
                        .setGroupState("Stable")
                        .setProtocolType("consumer")
                        .setProtocolData("range")
                        .setMembers(List.of(new DescribedGroupMember()
                                .setMemberId(member.id())
                                .setClientId("harness")
                                .setClientHost("/127.0.0.1")
                                .setMemberMetadata(RawMember.subscription("orders"))
                                .setMemberAssignment(member.share()))));
    }

    @Test
    void groupInARebalanceShowsFormerSharesButNoProtocolOrSubscriptions() {
        RawMember member = new RawMember(group).settle();
        member.join();

        DescribedGroup described = group.describe();

        assertThat(described.groupState()).isEqualTo("CompletingRebalance");
        assertThat(described.protocolData()).isEmpty();
        assertThat(described.members()).singleElement().satisfies(only -> {
            assertThat(only.memberMetadata()).isEmpty();
            assertThat(only.memberAssignment()).isEqualTo(member.share());
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5})
    void unknownGroupIsDeadWithNoError(int version) {
        assertThat(group.describe(version))
                .isEqualTo(new DescribedGroup().setGroupId(group.id()).setGroupState("Dead"));
        assertThat(list(group.node(), 4)).map(ListedGroup::groupId).doesNotContain(group.id());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void deletedGroupLosesItsOffsetsAndStartsAfresh(int version) {
        RawMember member = new RawMember(group).settle();
        assertThat(member.commit(topic, 3)).isEqualTo(Errors.NONE);
        member.leave();

        assertThat(group.delete(version)).isEqualTo(Errors.NONE);

        assertThat(group.state()).isEqualTo("Dead");
        assertThat(group.offsets()).isEmpty();
        assertThat(list(group.node(), 4)).map(ListedGroup::groupId).doesNotContain(group.id());
        assertThat(group.delete(version)).isEqualTo(Errors.GROUP_ID_NOT_FOUND);
        assertThat(new RawMember(group).ofType("connect").join().generationId()).isEqualTo(1);
    }

    private static List<ListedGroup> list(ClusterNode node, int version, String... states) {
        ListGroupsRequestData request = new ListGroupsRequestData().setStatesFilter(List.of(states));
        return waitFor(node + " to have loaded all its groups")
                .until(
                        () -> node.call(request, version, ListGroupsResponseData.class),
                        reply -> reply.errorCode() == Errors.NONE.code())
                .groups();
    }
}
