package io.tideline.integration.launcher;

import static io.tideline.harness.process.Wait.waitFor;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.history.RecordingWriter;
import io.tideline.harness.process.PortBlock;
import io.tideline.harness.process.Wait;
import io.tideline.harness.process.Workspace;
import io.tideline.harness.wire.Requests;
import io.tideline.harness.wire.WireConnection;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@TidelineOnly("The launcher is Tideline's own")
@ExtendWith(WorkspaceExtension.class)
@Slow
class ClusterStartIT {
    private Workspace workspace;
    private PortBlock ports;

    @BeforeEach
    void build(Workspace workspace) {
        TidelineDistribution.build(workspace);
        this.workspace = workspace;
        this.ports = workspace.reservePorts();
    }

    @Test
    void newcomerStartsWritesKillsANodeAndSeesItReturn() {
        LocalCluster cluster = LocalCluster.start(workspace, ports);
        String addresses = IntStream.rangeClosed(1, 3)
                .mapToObj(id -> PortBlock.address(ports.of(id).client()))
                .collect(joining(","));
        assertThat(cluster.bootstrapServers()).isEqualTo(addresses);
        assertThat(cluster.output()).contains("produce greetings --create -b " + addresses);
        assertThat(List.of(cluster.node(1), cluster.node(2), cluster.node(3)))
                .containsExactlyInAnyOrderElementsOf(cluster.parent().children());

        try (RecordingWriter writer = new RecordingWriter(addresses, "greetings")) {
            writer.write(100);
            int victimId = describe("greetings").leaderId();
            ProcessHandle victim = cluster.node(victimId);

            victim.destroyForcibly();
            cluster.awaitOutput("Node " + victimId + " (pid " + victim.pid() + ") died");
            writer.write(100);

            cluster.awaitOutput("Node " + victimId + " is ready again");
            assertThat(cluster.node(victimId)).isNotEqualTo(victim);
            waitFor("the node to be in sync again")
                    .until(() -> describe("greetings").isrNodes().size() == 3);
            writer.readBack().assertIntact();
        }
    }

    @Test
    void noNodeOutlivesTheCommandAndTheNextStartFindsTheData() {
        LocalCluster first = LocalCluster.start(workspace, ports);
        try (RecordingWriter writer = new RecordingWriter(first.bootstrapServers(), "kept")) {
            writer.write(100);

            List<ProcessHandle> firstNodes = first.parent().children();
            first.parent().terminate();
            assertThat(firstNodes).hasSize(3).noneMatch(ProcessHandle::isAlive);

            LocalCluster second = LocalCluster.start(workspace, ports);
            writer.write(100);

            List<ProcessHandle> secondNodes = second.parent().children();
            second.parent().freeze();
            second.node(2).destroy();
            waitFor("node 2 to log its stop with no help from its parent")
                    .untilAsserted(() -> assertThat(workspace.root().resolve("cluster-data/node-2/node.log"))
                            .content()
                            .containsSubsequence("Node 2 has stopped", "Node 2 has stopped"));
            second.parent().kill();
            assertThat(secondNodes).hasSize(3);
            Wait.untilEnded(secondNodes);
            assertThat(workspace.root().resolve("cluster-data/node-1/node.log"))
                    .content()
                    .containsSubsequence("Node 1 has stopped", "Node 1 is ready", "Node 1 has stopped");

            LocalCluster.start(workspace, ports);
            writer.readBack().assertIntact();
        }
    }

    @Test
    void twoNodesStartThoughOnlyOneVotes() {
        LocalCluster cluster = LocalCluster.start(workspace, ports, "--nodes", "2");

        assertThat(cluster.parent().children()).containsExactlyInAnyOrder(cluster.node(1), cluster.node(2));
    }

    @Test
    void oneNodeIsEnough() {
        LocalCluster cluster = LocalCluster.start(workspace, ports, "--nodes", "1");

        assertThat(cluster.parent().children()).containsExactly(cluster.node(1));
        try (RecordingWriter writer = new RecordingWriter(cluster.bootstrapServers(), "alone")) {
            writer.write(10);
            writer.readBack().assertIntact();
        }
    }

    private MetadataResponsePartition describe(String topic) {
        try (WireConnection connection =
                new WireConnection(PortBlock.HOST, ports.of(1).client())) {
            return connection
                    .call(Requests.metadata(topic), 12, MetadataResponseData.class)
                    .topics()
                    .find(topic)
                    .partitions()
                    .get(0);
        }
    }
}
