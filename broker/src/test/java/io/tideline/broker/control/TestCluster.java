package io.tideline.broker.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.channel.EventLoopGroup;
import io.tideline.broker.machine.Machine;
import io.tideline.broker.network.Transport;
import io.tideline.certificates.TlsFiles;
import io.tideline.durable.DurableFiles;
import io.tideline.metadata.controller.ControllerSettings;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.topic.TopicDefaults;
import io.tideline.protocol.Endpoint;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/** Control planes in this JVM, with real Ratis and real sockets on loopback. */
public final class TestCluster implements AutoCloseable {
    static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** For a second JVM, which must not choose the ports that this one is about to bind. */
    static final String FIRST_PORT_PROPERTY = "test.first.port";

    private static final TopicDefaults DEFAULTS = new TopicDefaults(1, OptionalInt.empty(), OptionalInt.empty());

    /** Below the range from which the kernel gives ports to outgoing connections, so a stopped node's stay free. */
    private static final AtomicInteger NEXT_PORT = new AtomicInteger(Integer.getInteger(FIRST_PORT_PROPERTY, 23_000));

    final EventLoopGroup replicationLoops = Transport.newLoops("test-replication", 1);

    /** By node, from its next start on. */
    final Map<Integer, TlsFiles> tls = new HashMap<>();

    /** What each node's settings have as {@code cluster.id}. */
    final Map<Integer, String> clusterIds = new ConcurrentHashMap<>();

    /** Where a node binds, given the address that it advertises. */
    UnaryOperator<Endpoint> binding = UnaryOperator.identity();

    private final Path root;
    private int voters;
    private final Map<Integer, Endpoint> peerEndpoints = new HashMap<>();
    private final Map<Integer, Endpoint> raftEndpoints = new HashMap<>();
    private final List<TestNode> running = new CopyOnWriteArrayList<>();

    /** Nodes 1 to {@code voters} are the voters. None is started. */
    TestCluster(Path root, int voters) {
        this.root = root;
        this.voters = voters;
    }

    static ConditionFactory eventually() {
        return await().atMost(TIMEOUT).pollInterval(Duration.ofMillis(5));
    }

    public static Endpoint freeEndpoint() {
        while (true) {
            int port = NEXT_PORT.getAndIncrement();
            try (ServerSocket trial = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return new Endpoint("127.0.0.1", trial.getLocalPort());
            } catch (IOException taken) {
                assertThat(taken).isInstanceOf(BindException.class);
            }
        }
    }

    Endpoint peerEndpoint(int id) {
        return peerEndpoints.computeIfAbsent(id, key -> freeEndpoint());
    }

    Endpoint raftEndpoint(int id) {
        return raftEndpoints.computeIfAbsent(id, key -> freeEndpoint());
    }

    /** From the next start on, a node's settings list nodes 1 to {@code count}. */
    void list(int count) {
        voters = count;
    }

    void backUp(int node) throws IOException {
        try (Stream<Path> files = Files.walk(folderOf(node))) {
            for (Path file : files.toList()) {
                Files.copy(
                        file,
                        root.resolve("backup" + node)
                                .resolve(folderOf(node).relativize(file).toString()));
            }
        }
    }

    void restore(int node) throws IOException {
        DurableFiles.deleteTree(folderOf(node));
        Files.move(root.resolve("backup" + node), folderOf(node));
    }

    /** From its next start on, a node advertises this host. */
    void name(int id, String host) {
        peerEndpoints.put(id, new Endpoint(host, peerEndpoint(id).port()));
        raftEndpoints.put(id, new Endpoint(host, raftEndpoint(id).port()));
    }

    void changeAllPorts() {
        peerEndpoints.clear();
        raftEndpoints.clear();
    }

    Path folderOf(int id) {
        return root.resolve("node" + id);
    }

    TestNode launch(int id) {
        return launch(id, folderOf(id), peerEndpoint(id));
    }

    TestNode launch(int id, Path folder, Endpoint peerEndpoint) {
        TestNode node = new TestNode(configOf(id, peerEndpoint), folder, replicationLoops.next());
        running.add(node);
        return node;
    }

    /** Has a running node's settings name its cluster. */
    void pin(int id) {
        clusterIds.put(id, node(id).image().clusterId());
    }

    private ControlConfig configOf(int id, Endpoint peerEndpoint) {
        Map<Integer, Endpoint> listed = new HashMap<>();
        IntStream.rangeClosed(1, voters).forEach(voter -> listed.put(voter, peerEndpoint(voter)));
        return new ControlConfig(
                id,
                Map.of("PLAINTEXT", new Endpoint("127.0.0.1", 9000 + id)),
                binding.apply(peerEndpoint),
                listed.getOrDefault(id, peerEndpoint),
                binding.apply(raftEndpoint(id)),
                raftEndpoint(id),
                tls.get(id),
                listed,
                clusterIds.get(id),
                () -> configOf(id, peerEndpoint),
                "",
                ControllerSettings.ON,
                Duration.ofHours(1),
                DEFAULTS,
                Machine.REAL);
    }

    /** Launches nodes, and waits until the whole cluster agrees that they are live. */
    void start(int... ids) {
        IntStream.of(ids).forEach(this::launch);
        awaitSettled();
    }

    /** Has the only voter found the cluster, names that cluster in its settings, and starts these nodes beside it. */
    void foundAndGrow(int... others) {
        start(1);
        pin(1);
        start(others);
    }

    /** Waits until all running nodes have the same controller, and take exactly each other for live. */
    void awaitSettled() {
        eventually().untilAsserted(() -> {
            running.forEach(node -> assertThat(node.fatal).isNotDone());
            Map<Integer, Long> epochs = running.stream()
                    .collect(Collectors.toMap(
                            node -> node.id, node -> node.epoch().orElse(0)));
            for (TestNode node : running) {
                assertThat(node.image().nodes().stream()
                                .filter(info -> !info.fenced())
                                .collect(Collectors.toMap(NodeInfo::id, NodeInfo::epoch)))
                        .isEqualTo(epochs);
                assertThat(node.control.controllerId())
                        .isIn(epochs.keySet())
                        .isEqualTo(running.get(0).control.controllerId());
            }
        });
    }

    TestNode node(int id) {
        return running.stream().filter(node -> node.id == id).findFirst().orElseThrow();
    }

    List<TestNode> nodes() {
        return List.copyOf(running);
    }

    TestNode controller() {
        return node(eventually().until(running.get(0).control::controllerId, id -> id >= 0));
    }

    /** The running nodes other than the controller. */
    List<TestNode> followers() {
        TestNode controller = controller();
        return running.stream().filter(node -> node != controller).toList();
    }

    void stop(TestNode node) {
        running.remove(node);
        node.close();
    }

    /** Side by side, since each Ratis server takes up to a second. */
    void stopAll() {
        nodes().stream()
                .map(node -> CompletableFuture.runAsync(() -> stop(node), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    @Override
    public void close() {
        stopAll();
        replicationLoops.shutdownGracefully(0, 0, TimeUnit.SECONDS).syncUninterruptibly();
    }
}
