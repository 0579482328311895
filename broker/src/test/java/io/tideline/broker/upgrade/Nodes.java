package io.tideline.broker.upgrade;

import io.tideline.broker.Node;
import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.control.TestCluster;
import io.tideline.broker.http.WebConsole;
import io.tideline.broker.http.WebRequest;
import io.tideline.broker.http.WebResponse;
import io.tideline.broker.machine.Machine;
import io.tideline.protocol.Endpoint;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Whole nodes in this JVM, all voters, on new ports each time. Clients may come anonymously, as superusers, or log in. */
final class Nodes implements AutoCloseable {
    private static final Executor OWN_THREAD = task -> new Thread(task).start();
    private static final Map<String, String> SETTINGS = Map.of(
            "super.users", "User:ANONYMOUS",
            "offsets.topic.num.partitions", "1",
            "transaction.state.log.num.partitions", "1",
            // What is stored may be years old.
            "offsets.retention.minutes", Integer.toString(Integer.MAX_VALUE),
            "log.cleaner.backoff.ms", "100");

    final Endpoint anonymous = TestCluster.freeEndpoint();
    final Endpoint withLogin = TestCluster.freeEndpoint();

    private final List<Node> running = new CopyOnWriteArrayList<>();

    /** Returns once they all serve clients. */
    Nodes(Path root, int count, Map<String, String> more) {
        List<Endpoint> peers =
                Stream.generate(TestCluster::freeEndpoint).limit(count).toList();
        String voters = IntStream.rangeClosed(1, count)
                .mapToObj(id -> id + "@" + peers.get(id - 1))
                .collect(Collectors.joining(","));
        try {
            awaitAll(IntStream.rangeClosed(1, count).mapToObj(id -> {
                Map<String, String> settings = new HashMap<>(SETTINGS);
                settings.putAll(more);
                settings.put("node.id", Integer.toString(id));
                settings.put("log.dirs", folderOf(root, id).toString());
                settings.put("controller.quorum.voters", voters);
                settings.put(
                        "listeners",
                        "PLAINTEXT://%s,SASL_PLAINTEXT://%s"
                                .formatted(
                                        id == 1 ? anonymous : TestCluster.freeEndpoint(),
                                        id == 1 ? withLogin : TestCluster.freeEndpoint()));
                settings.put("peer.listener", peers.get(id - 1).toString());
                settings.put("raft.listener", TestCluster.freeEndpoint().toString());
                settings.put("http.listener", TestCluster.freeEndpoint().toString());
                return CompletableFuture.runAsync(
                        () -> running.add(Node.start(NodeConfig.of(settings), Machine.REAL, sources -> new NoPages())),
                        OWN_THREAD);
            }));
            awaitAll(running.stream().map(Node::ready));
        } catch (RuntimeException failure) {
            kill();
            throw failure;
        }
    }

    static Path folderOf(Path root, int id) {
        return root.resolve("node-" + id);
    }

    void kill() {
        awaitAll(running.stream().map(node -> CompletableFuture.runAsync(node::kill, OWN_THREAD)));
    }

    @Override
    public void close() {
        awaitAll(running.stream().map(node -> CompletableFuture.runAsync(node::close, OWN_THREAD)));
    }

    private static void awaitAll(Stream<CompletableFuture<Void>> steps) {
        CompletableFuture.allOf(steps.toArray(CompletableFuture<?>[]::new))
                .orTimeout(90, TimeUnit.SECONDS)
                .join();
    }

    private static final class NoPages implements WebConsole {
        @Override
        public boolean readsRecords(WebRequest request) {
            return false;
        }

        @Override
        public WebResponse answer(WebRequest request) {
            throw new AssertionError("These tests open no page");
        }
    }
}
