package io.tideline.integration.launcher;

import static io.tideline.harness.wire.Requests.topic;
import static io.tideline.integration.fixture.Batches.batch;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.cluster.NodeLayout;
import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.process.Checkout;
import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.PortBlock;
import io.tideline.harness.process.PortBlock.Ports;
import io.tideline.harness.process.Workspace;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A start that cannot succeed ends with one sentence that names the cause, and with nothing else. */
@TidelineOnly("Kafka prints stack traces")
@ExtendWith(WorkspaceExtension.class)
@Slow
class RefusedStartIT {
    private Workspace workspace;
    private PortBlock ports;

    @BeforeEach
    void build(Workspace workspace) {
        TidelineDistribution.build(workspace);
        this.workspace = workspace;
        this.ports = workspace.reservePorts();
    }

    static List<Named<ToIntFunction<Ports>>> listeners() {
        return List.of(
                Named.of("client", Ports::client),
                Named.of("peer", Ports::peer),
                Named.of("raft", Ports::consensus),
                Named.of("http", Ports::monitoring));
    }

    @ParameterizedTest
    @MethodSource("listeners")
    void serverFindsAPortInUse(ToIntFunction<Ports> listener) throws IOException {
        try (ServerSocket squatter = occupy(listener.applyAsInt(ports.of(1)))) {
            assertThat(refusalOf(server(settings(1, workspace.folder("data")))))
                    .contains(Integer.toString(squatter.getLocalPort()));
        }
    }

    @Test
    void serverFindsItsFolderLockedByARunningNode() {
        Cluster running = Cluster.start(new TidelineDistribution(), ClusterSpec.ofNodes(1), workspace);
        Path folder = running.node(1).layout().disk();

        assertThat(refusalOf(server(settings(1, folder))))
                .contains(folder.toString())
                .containsPattern("(?i)lock|in use|another");

        assertThat(RawPartition.create(running, topic("unharmed", 1, 1)).append(batch("a")))
                .isZero();
    }

    @Test
    void serverFindsTheFolderOfAnotherNode() {
        ClusterNode owner = Cluster.start(new TidelineDistribution(), ClusterSpec.ofNodes(1), workspace)
                .node(1);
        owner.stop();
        Path folder = owner.layout().disk();

        assertThat(refusalOf(server(settings(2, folder))))
                .contains(folder.toString())
                .containsIgnoringCase("node 1");
    }

    @Test
    void serverFindsSomeoneElsesFilesAndLeavesThemAlone() {
        Path folder = workspace.folder("documents");
        Path letter = workspace.write("documents/letter.txt", List.of("Dear all"));

        assertThat(refusalOf(server(settings(1, folder)))).contains(folder.toString());

        assertThat(letter).hasContent("Dear all");
        assertThat(folder.toFile().list()).containsExactly("letter.txt");
    }

    @Test
    void serverFindsAMisspeltKey() {
        Map<String, String> settings = settings(1, workspace.folder("data"));
        settings.put("num.partitons", "3");

        assertThat(refusalOf(server(settings))).contains("num.partitons");
        assertThat(workspace.folder("data")).isEmptyDirectory();
    }

    @Test
    void clusterFindsAPortInUse() throws IOException {
        try (ServerSocket squatter = occupy(ports.of(2).client())) {
            assertThat(refusalOf(LocalCluster.command(workspace, ports)))
                    .contains(Integer.toString(squatter.getLocalPort()));
        }
    }

    @Test
    void clusterFindsItselfAlreadyRunning() {
        LocalCluster.start(workspace, ports, "--nodes", "1");

        assertThat(refusalOf(LocalCluster.command(workspace, ports, "--nodes", "1")))
                .contains("cluster-data", "running");
    }

    @Test
    void clusterFindsSomeoneElsesFilesAndLeavesThemAlone() {
        Path folder = workspace.folder("cluster-data");
        workspace.write("cluster-data/letter.txt", List.of("Dear all"));

        assertThat(refusalOf(LocalCluster.command(workspace, ports))).contains("cluster-data");

        assertThat(folder.toFile().list()).containsExactly("letter.txt");
    }

    private String refusalOf(List<String> command) {
        ChildProcess process = workspace.start("refused", command);

        assertThat(process.awaitExit()).as(process::lastWords).isNotZero();
        assertThat(process.output())
                .singleElement(InstanceOfAssertFactories.STRING)
                .endsWith(".")
                .doesNotContain("Exception");
        return process.output().get(0);
    }

    private Map<String, String> settings(int nodeId, Path folder) {
        NodeLayout node = new NodeLayout(nodeId, true, PortBlock.HOST, ports.of(nodeId), folder);
        return new HashMap<>(new TidelineDistribution().settings(node, List.of(node)));
    }

    private List<String> server(Map<String, String> settings) {
        return Checkout.tideline(
                "server", Cluster.writeNodeFile(workspace, "refused", settings).toString());
    }

    private static ServerSocket occupy(int port) throws IOException {
        return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
    }
}
