package io.tideline.integration.conformance.group;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.TidelineOnly;
import java.util.List;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.FindCoordinatorResponseData.Coordinator;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FindCoordinatorIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    private static final byte SHARE_GROUP = 2;

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3})
    void everyNodeNamesTheSameCoordinator(int version, Cluster cluster) {
        RawGroup group = RawGroup.fresh(cluster);
        FindCoordinatorRequestData request = new FindCoordinatorRequestData().setKey(group.id());

        for (ClusterNode node : cluster.nodes()) {
            FindCoordinatorResponseData found = waitFor(node + " to know of the offsets topic")
                    .until(
                            () -> node.call(request, version, FindCoordinatorResponseData.class),
                            reply -> reply.errorCode() == Errors.NONE.code());

            assertThat(found.nodeId()).isEqualTo(group.node().id());
            assertThat(found.host() + ":" + found.port()).isEqualTo(group.node().address());
        }
    }

    /** Lag monitors work out a group's partition for themselves, so the hash is part of the protocol. */
    @Test
    void eachGroupOfABatchGoesToTheLeaderOfItsOffsetsPartition(Cluster cluster) {
        RawGroup.fresh(cluster);
        cluster.topics().awaitFullIsr(Topic.GROUP_METADATA_TOPIC_NAME);
        List<MetadataResponsePartition> partitions = cluster.topics().partitions(Topic.GROUP_METADATA_TOPIC_NAME);
        // The hash of the last is the lowest int, which has no absolute value. That of the one before is negative.
        List<String> groups = List.of("a", "b", "c", "d", "e", "f", "zażółć", "payments-service", "polygenelubricants");

        List<Coordinator> found = cluster.node(1)
                .call(new FindCoordinatorRequestData().setCoordinatorKeys(groups), 4, FindCoordinatorResponseData.class)
                .coordinators();

        assertThat(partitions)
                .hasSize(FastTimers.OFFSETS_PARTITIONS)
                .allMatch(partition -> partition.replicaNodes().size() == 3);
        assertThat(found).map(Coordinator::key).containsExactlyInAnyOrderElementsOf(groups);
        assertThat(found).allSatisfy(coordinator -> {
            int leader = partitions
                    .get(Utils.abs(coordinator.key().hashCode()) % partitions.size())
                    .leaderId();
            assertThatError(coordinator.errorCode()).isEqualTo(Errors.NONE);
            assertThat(coordinator.nodeId()).isEqualTo(leader);
            assertThat(coordinator.host() + ":" + coordinator.port())
                    .isEqualTo(cluster.node(leader).address());
        });
    }

    @Test
    @TidelineOnly("Kafka has share groups")
    void shareGroupIsRefusedWithAnErrorThatClientsDoNotRetry(Cluster cluster) {
        FindCoordinatorRequestData request = new FindCoordinatorRequestData().setKeyType(SHARE_GROUP);

        FindCoordinatorResponseData single =
                cluster.node(1).call(request.duplicate().setKey("transfer"), 3, FindCoordinatorResponseData.class);
        Coordinator batched = cluster.node(1)
                .call(request.setCoordinatorKeys(List.of("transfer")), 4, FindCoordinatorResponseData.class)
                .coordinators()
                .get(0);

        assertThat(Errors.forCode(single.errorCode()).exception())
                .isNotNull()
                .isNotInstanceOf(RetriableException.class);
        assertThat(single.nodeId()).isEqualTo(-1);
        assertThat(batched.errorCode()).isEqualTo(single.errorCode());
        assertThat(batched.errorMessage()).contains("share groups");
    }

    @Test
    void otherNodesRefuseEveryRequestAboutTheGroup(Cluster cluster) {
        String topic = RawPartition.create(cluster).topic();
        RawGroup group = RawGroup.fresh(cluster);
        RawMember member = new RawMember(group).settle();

        for (ClusterNode other : cluster.nodesOtherThan(group.node())) {
            RawGroup elsewhere = group.on(other);
            RawMember lost = new RawMember(elsewhere).claiming(member.id(), member.generation());

            assertThatError(lost.tryJoin().errorCode()).isEqualTo(Errors.NOT_COORDINATOR);
            assertThatError(lost.sync().errorCode()).isEqualTo(Errors.NOT_COORDINATOR);
            assertThat(lost.heartbeat()).isEqualTo(Errors.NOT_COORDINATOR);
            assertThat(lost.leave()).isEqualTo(Errors.NOT_COORDINATOR);
            assertThatError(elsewhere.fetchAll().errorCode()).isEqualTo(Errors.NOT_COORDINATOR);
            assertThatError(elsewhere.describe().errorCode()).isEqualTo(Errors.NOT_COORDINATOR);
            assertThat(elsewhere.delete()).isEqualTo(Errors.NOT_COORDINATOR);
            assertThat(lost.commit(topic, 1)).isEqualTo(Errors.NOT_COORDINATOR);
            assertThatError(elsewhere.deleteOffset(topic).errorCode()).isEqualTo(Errors.NOT_COORDINATOR);
            if (ClusterExtension.runsTideline()) {
                assertThat(elsewhere.lastRebalance().error()).isEqualTo(Errors.NOT_COORDINATOR);
            }
        }

        assertThat(member.heartbeat()).isEqualTo(Errors.NONE);
    }
}
