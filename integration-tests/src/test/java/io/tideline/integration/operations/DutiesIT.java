package io.tideline.integration.operations;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.operations.Operator.EVERY_NODE;
import static io.tideline.integration.operations.Operator.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.harness.history.RecordingWriter;
import io.tideline.integration.fixture.Commands;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.testkit.TestCluster;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.errors.BrokerIdNotRegisteredException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.PreferredLeaderNotAvailableException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@TidelineOnly("Kafka has no maintenance, and unregisters a broker whatever it holds")
class DutiesIT extends OnFourNodes {
    private Commands tool;

    @BeforeEach
    void aim() {
        tool = new Commands(cluster.node(1).address());
    }

    @Test
    void maintenanceMovesOnlyLeadershipAndResumingBringsItBack() {
        String shared = topicOn(2, 1);
        String alone = topicOn(2);
        operator.set(EVERY_NODE, "auto.leader.rebalance.enable", true);
        try (RecordingWriter writer = writer(shared)) {
            writer.writeSteadily(100);

            tool.run("node maintenance 2");

            awaitLeader(shared, 1);
            assertThat(tool.run("node list").out()).containsPattern("2 +\\S+ +east +up +.* maintenance");
            assertThat(partition(shared).isrNodes()).containsExactlyInAnyOrder(1, 2);
            assertThat(partition(alone).leaderId()).isEqualTo(2);
            assertThatThrownBy(() -> operator.elect(ElectionType.PREFERRED, shared))
                    .isInstanceOf(PreferredLeaderNotAvailableException.class);

            tool.run("node resume 2");

            awaitLeader(shared, 2);
            writer.awaitProgress(5);
            writer.finish();
            writer.readBack().assertIntact();
        } finally {
            operator.unset(EVERY_NODE, "auto.leader.rebalance.enable");
        }
    }

    @Test
    void decommissionIsRefusedWhereItWouldDoHarmAndNothingChanges() {
        String topic = topicOn(1, 2, 3, 4);

        tool.expect(7, "node decommission 4");
        assertThat(tool.expect(1, "node decommission 4 --yes").err())
                .hasLineCount(1)
                .contains(topic, "3 nodes would be left");
        assertThatThrownBy(() -> unregister(4)).isInstanceOf(InvalidReplicationFactorException.class);
        assertThatThrownBy(() -> unregister(1)).hasMessageContaining("voter");
        assertThatThrownBy(() -> unregister(77)).isInstanceOf(BrokerIdNotRegisteredException.class);

        assertThat(tool.run("node list").out()).doesNotContain("decommissioning");
        assertThat(partition(topic).replicaNodes()).containsExactly(1, 2, 3, 4);
        cluster.topics().delete(topic);
    }

    @Test
    void decommissionCanBeCancelledAndOtherwiseDrainsTheNodeAndEndsIt(TestCluster kit) {
        tool.run("cluster balance --pause");
        int leaver = kit.addNode();
        String topic = Names.fresh("drained");
        result(operator.admin()
                .createTopics(List.of(new NewTopic(topic, Map.of(0, List.of(leaver, 1)))))
                .all());
        try (RecordingWriter writer = writer(topic)) {
            writer.write(200);
            operator.set(EVERY_NODE, CATCH_UP_RATE, 1);
            unregister(leaver);
            waitFor("the drain to begin").until(() -> operator.moveOf(topic).isPresent());
            assertThat(tool.run("cluster status").out())
                    .containsPattern(leaver + " +\\S+ +- +up +1 +.* decommissioning")
                    .containsPattern("Moving: +1")
                    .containsPattern("Balancing: +no");
            assertThat(tool.json("partition moves").findValuesAsText("topic")).containsExactly(topic);

            tool.run("node resume " + leaver);
            tool.run("partition cancel " + topic + " 0");
            waitFor("the move to be undone").until(() -> operator.moveOf(topic).isEmpty());
            assertThat(kit.replicasOf(topic, 0)).containsExactly(leaver, 1);

            operator.unset(EVERY_NODE, CATCH_UP_RATE);
            writer.writeSteadily(100);
            assertThat(new Commands(kit.address(leaver))
                            .run("node decommission --yes " + leaver)
                            .err())
                    .contains("Node " + leaver + " is decommissioned");

            kit.awaitDecommissioned(leaver);
            assertThat(kit.replicasOf(topic, 0)).hasSize(2).doesNotContain(leaver);
            writer.awaitProgress(5);
            writer.finish();
            writer.readBack().assertIntact();
        } finally {
            operator.unset(EVERY_NODE, CATCH_UP_RATE);
            operator.unset(EVERY_NODE, "auto.replica.rebalance.enable");
        }
    }

    private void unregister(int node) {
        result(operator.admin().unregisterBroker(node).all());
    }
}
