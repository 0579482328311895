package io.tideline.cli.cluster;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.folder.DataFolder;
import io.tideline.broker.startup.StartupException;
import io.tideline.cli.cluster.ClusterShape.Request;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.IdText;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterFolderTest {
    private static final Request AS_BEFORE = new Request(null, null);

    @TempDir
    Path parent;

    private Path folder;

    @BeforeEach
    void chooseFolder() {
        folder = parent.resolve("my cluster");
    }

    @Test
    void writesFilesThatANodeCanRunFrom() throws IOException {
        start(new Request(4, 7000));

        NodeConfig fourth = NodeConfig.load(folder.resolve("node-4/node.properties"));
        assertThat(fourth.nodeId()).isEqualTo(4);
        assertThat(fourth.dataFolder()).isEqualTo(folder.resolve("node-4/data"));
        assertThat(fourth.clientListener()).isEqualTo(loopback(7003));
        assertThat(fourth.peerListener()).isEqualTo(loopback(7103));
        assertThat(fourth.voters()).isEqualTo(Map.of(1, loopback(7100), 2, loopback(7101), 3, loopback(7102)));
    }

    @ParameterizedTest
    @CsvSource({"1,0", "2,1", "3,0"})
    void onlyVoterAmongSeveralNodesIsToldItsClusterOnce(int nodes, int lines) throws IOException {
        String clusterId = IdText.of(new UUID(1, 1));
        try (ClusterFolder cluster = ClusterFolder.open(folder, new Request(nodes, null), node -> {})) {
            LocalNode first = cluster.nodes().get(0);
            try (DataFolder data = DataFolder.open(first.home().data(), 1)) {
                data.joinCluster(clusterId);
            }

            cluster.nameClusterIfNeeded(first);
            cluster.nameClusterIfNeeded(first);

            assertThat(Files.readAllLines(first.home().settings()))
                    .filteredOn(("cluster.id=" + clusterId)::equals)
                    .hasSize(lines);
        }
    }

    @Test
    void variablesMayTuneTheNodesButNotPlaceThem() {
        ClusterShape.requireNoPlacementIn(Set.of("TIDELINE_CFG_NUM_PARTITIONS"));

        assertThatThrownBy(() -> ClusterShape.requireNoPlacementIn(Set.of("PATH", "TIDELINE_CFG_LOG_DIRS")))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining("TIDELINE_CFG_LOG_DIRS");
    }

    @ParameterizedTest
    @CsvSource({"1,1", "2,1", "3,3", "5,3"})
    void firstNodesVote(int nodes, int voters) throws IOException {
        assertThat(start(new Request(nodes, null)))
                .hasSize(nodes)
                .filteredOn(LocalNode::isVoter)
                .hasSize(voters);
    }

    @Test
    void nextStartRemembersSizePortAndAddedSettings() throws IOException {
        start(new Request(2, 7000));
        Files.writeString(folder.resolve("node-2/node.properties"), "num.partitions=6\n", APPEND);
        Map<Path, String> before = contents();

        List<LocalNode> nodes = start(AS_BEFORE);

        assertThat(nodes)
                .extracting(node -> node.config().clientListener().port())
                .containsExactly(7000, 7001);
        assertThat(nodes.get(1).config().numPartitions()).isEqualTo(6);
        assertThat(contents()).isEqualTo(before);
    }

    @Test
    void addedNodesAreRememberedAndDoNotVote() throws IOException {
        start(new Request(1, null));
        start(new Request(3, null));

        assertThat(start(AS_BEFORE)).extracting(LocalNode::isVoter).containsExactly(true, false, false);
    }

    @Test
    void movedFolderTakesItsDataAlongUnlessTheUserPutItElsewhere() throws IOException {
        start(AS_BEFORE);
        Files.writeString(folder.resolve("node-1/node.properties"), "num.partitions=6\n", APPEND);
        Path second = folder.resolve("node-2/node.properties");
        Files.writeString(second, Files.readString(second).replace(folder.toString(), "/fast"));

        folder = Files.move(folder, parent.resolve("moved"));
        start(AS_BEFORE);

        NodeConfig first = NodeConfig.load(folder.resolve("node-1/node.properties"));
        assertThat(first.dataFolder()).isEqualTo(folder.resolve("node-1/data"));
        assertThat(first.numPartitions()).isEqualTo(6);
        assertThat(start(AS_BEFORE).get(1).config().dataFolder()).isEqualTo(Path.of("/fast/node-2/data"));
    }

    @Test
    void sharesTheDefaultFolderWithALoneServer() throws IOException {
        Path serverData =
                Files.createDirectories(parent.resolve(NodeConfig.of(Map.of()).dataFolder()));
        folder = serverData.getParent();

        assertThat(start(AS_BEFORE)).hasSize(3);
        assertThat(serverData).isEmptyDirectory();
    }

    @Test
    void refusesAnotherPortOrFewerNodes() throws IOException {
        start(AS_BEFORE);

        assertRefusedUnchanged(() -> start(new Request(5, 7000)), "is on port 9092 and cannot move to 7000");
        assertRefusedUnchanged(() -> start(new Request(2, null)), "has 3 nodes and cannot shrink to 2");
    }

    @Test
    void refusesASecondStart() throws IOException {
        try (ClusterFolder running = ClusterFolder.open(folder, AS_BEFORE, node -> {})) {
            assertRefusedUnchanged(() -> start(new Request(5, null)), running.path() + " is already running");
        }
    }

    @Test
    void refusesAForeignFolder() throws IOException {
        Files.writeString(Files.createDirectory(folder).resolve("thesis.txt"), "Chapter 1");
        assertRefusedUnchanged(() -> start(AS_BEFORE), "holds 'thesis.txt'");

        Files.writeString(folder.resolve("cluster.properties"), "owner=someone else");
        assertRefusedUnchanged(() -> start(AS_BEFORE), "is not as 'tideline cluster start' writes it");

        folder = folder.resolve("thesis.txt");
        assertRefusedUnchanged(() -> start(AS_BEFORE), "is not a folder");
    }

    @Test
    void refusesAPathThatANodesFileCannotHold() throws IOException {
        folder = parent.resolve("one,two");

        assertRefusedUnchanged(() -> start(AS_BEFORE), "no comma");
    }

    @Test
    void refusesAMistakeInANodesFileBeforeAddingNodes() throws IOException {
        start(AS_BEFORE);
        Files.writeString(folder.resolve("node-3/node.properties"), "num.partitons=6\n", APPEND);

        assertRefusedUnchanged(() -> start(new Request(4, null)), "node-3/node.properties, line 6");
    }

    @Test
    void refusesAPortInUse() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            NodeConfig config = NodeConfig.of(Map.of(
                    "listeners", "PLAINTEXT://:" + taken.getLocalPort(),
                    "peer.listener", ":1",
                    "raft.listener", ":2",
                    "http.listener", ":3"));

            assertRefusedUnchanged(
                    () -> ClusterFolder.open(
                            folder, AS_BEFORE, node -> PortCheck.requireFree(new LocalNode(node.home(), config))),
                    "Node 1 cannot listen on 127.0.0.1:" + taken.getLocalPort());
        }
    }

    private List<LocalNode> start(Request wish) throws IOException {
        try (ClusterFolder cluster = ClusterFolder.open(folder, wish, node -> {})) {
            return cluster.nodes();
        }
    }

    private void assertRefusedUnchanged(ThrowingCallable start, String reason) throws IOException {
        Map<Path, String> before = contents();
        assertThatThrownBy(start).isInstanceOf(StartupException.class).hasMessageContaining(reason);
        assertThat(contents()).isEqualTo(before);
    }

    private Map<Path, String> contents() throws IOException {
        Map<Path, String> contents = new HashMap<>();
        try (Stream<Path> paths = Files.walk(parent)) {
            for (Path path : paths.toList()) {
                contents.put(path, Files.isDirectory(path) ? "" : Files.readString(path));
            }
        }
        return contents;
    }

    private static Endpoint loopback(int port) {
        return new Endpoint("127.0.0.1", port);
    }
}
