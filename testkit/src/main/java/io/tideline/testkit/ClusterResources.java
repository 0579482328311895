package io.tideline.testkit;

import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.folder.DataFolder;
import io.tideline.broker.startup.StartupException;
import io.tideline.durable.DurableFiles;
import io.tideline.protocol.Endpoint;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** All that one cluster holds on the machine: its hosts, their network, ports, keys and folder. */
final class ClusterResources implements AutoCloseable {
    static final int MAX_NODES = 9;

    /** What the kit sets on each node, and a user therefore cannot. */
    static final Set<String> OWN_SETTINGS = Set.of(
            "node.id",
            "log.dirs",
            "listeners",
            "advertised.listeners",
            "peer.listener",
            "advertised.peer.listener",
            "advertised.raft.listener",
            "raft.listener",
            "http.listener",
            "controller.quorum.voters",
            "cluster.id");

    /** Work on one host. */
    interface Task {
        void run(TestHost host) throws IOException;
    }

    private final Path folder;
    private final PortAllocator portAllocator = new PortAllocator();
    private final Network network = new Network();
    private final List<TestHost> hosts = new CopyOnWriteArrayList<>();
    private String voterList = "";
    private @Nullable ClusterSecurity security;
    private volatile @Nullable String clusterId;

    private ClusterResources(Path folder) {
        this.folder = folder;
    }

    /** Starts no node. {@code settings} has an element for each, and the first {@code voters} of them vote. */
    static ClusterResources layOut(
            List<Map<String, String>> settings, int voters, SecurityProtocol protocol, Set<String> users) {
        ClusterResources resources;
        try {
            resources = new ClusterResources(
                    Files.createTempDirectory("tideline-testkit-").toAbsolutePath());
        } catch (IOException cause) {
            throw new UncheckedIOException("Cannot make a folder for the cluster: check 'java.io.tmpdir'.", cause);
        }
        try {
            if (protocol != SecurityProtocol.PLAINTEXT) {
                resources.secure(protocol, users);
            }
            resources.addHosts(settings, voters);
            return resources;
        } catch (RuntimeException failure) {
            resources.close();
            throw failure;
        }
    }

    /** Runs a task for all the hosts at once, and throws only when all have finished. */
    static void together(List<TestHost> hosts, Task task) {
        List<CompletableFuture<Void>> tasks = hosts.stream()
                .map(host -> CompletableFuture.runAsync(
                        () -> on(host, task), work -> new Thread(work, "tideline-testkit-" + host.id()).start()))
                .toList();
        try {
            CompletableFuture.allOf(tasks.toArray(CompletableFuture<?>[]::new)).join();
        } catch (CompletionException wrapped) {
            throw wrapped.getCause() instanceof RuntimeException cause ? cause : wrapped;
        }
    }

    static void on(TestHost host, Task task) {
        try {
            task.run(host);
        } catch (IOException cause) {
            throw new UncheckedIOException("Cannot change the files of node " + host.id() + ".", cause);
        }
    }

    /** Does not start it. For one thread at a time. */
    TestHost addHost(Map<String, String> settings) {
        if (hosts.size() == MAX_NODES) {
            throw new IllegalStateException(
                    "Cannot add a node: a test cluster has at most %s, running or not.".formatted(MAX_NODES));
        }
        return addHost(settings, NodeAddresses.from(portAllocator));
    }

    Network network() {
        return network;
    }

    /** Empty under {@link SecurityProtocol#PLAINTEXT}. */
    Optional<ClusterSecurity> security() {
        return Optional.ofNullable(security);
    }

    SecurityProtocol protocol() {
        return security().map(ClusterSecurity::protocol).orElse(SecurityProtocol.PLAINTEXT);
    }

    /** A new file, which is deleted with the cluster. */
    Path writeClientFile(Map<String, Object> settings) {
        Properties properties = new Properties();
        properties.putAll(settings);
        try {
            Path file = Files.createTempFile(folder, "client-", ".properties");
            try (OutputStream out = Files.newOutputStream(file)) {
                properties.store(out, null);
            }
            return file;
        } catch (IOException cause) {
            throw new UncheckedIOException("Cannot write a client file in " + folder + ".", cause);
        }
    }

    List<TestHost> hosts() {
        return hosts;
    }

    TestHost host(int id) {
        if (id < 1 || id > hosts.size()) {
            throw new IllegalArgumentException(
                    "There is no node %s: the cluster's nodes are 1 to %s.".formatted(id, hosts.size()));
        }
        return hosts.get(id - 1);
    }

    void kill(List<TestHost> victims) {
        victims.forEach(host -> host.latest().ifPresent(NodeRun::beginKill));
        together(victims, TestHost::kill);
    }

    /** Whether every node runs, and nothing is left that healing would end. */
    boolean isFreeOfFaults() {
        return network.isFreeOfFaults()
                && hosts.stream()
                        .allMatch(host -> !host.drive().isFilled()
                                && host.running().filter(run -> !run.isStuck()).isPresent());
    }

    void reportCrash() {
        hosts.forEach(host -> host.latest().ifPresent(NodeRun::reportCrash));
    }

    @Override
    public void close() {
        try (portAllocator;
                network) {
            kill(hosts);
            network.change(faults -> hosts.forEach(host -> faults.heal(host.id())));
        } finally {
            deleteFolder();
        }
        reportCrash();
    }

    private void deleteFolder() {
        try {
            DurableFiles.deleteTree(folder);
        } catch (IOException cause) {
            throw new UncheckedIOException("Cannot delete " + folder + ".", cause);
        }
    }

    private void secure(SecurityProtocol protocol, Set<String> users) {
        try {
            security = new ClusterSecurity(protocol, users, folder);
        } catch (IOException cause) {
            throw new UncheckedIOException("Cannot write the cluster's certificates in " + folder + ".", cause);
        }
    }

    private void addHosts(List<Map<String, String>> settings, int voters) {
        List<NodeAddresses> own =
                settings.stream().map(node -> NodeAddresses.from(portAllocator)).toList();
        voterList = IntStream.rangeClosed(1, voters)
                .mapToObj(id -> id + "@" + own.get(id - 1).peer())
                .collect(Collectors.joining(","));
        for (int i = 0; i < settings.size(); i++) {
            addHost(settings.get(i), own.get(i));
        }
    }

    private TestHost addHost(Map<String, String> settings, NodeAddresses own) {
        int id = hosts.size() + 1;
        Endpoint advertised = portAllocator.take();
        Map<String, String> all = withListeners(settings, own.client(), advertised);
        all.put("node.id", Integer.toString(id));
        all.put("log.dirs", folder.resolve("node-" + id).toString());
        all.put("peer.listener", own.peer().toString());
        all.put("raft.listener", own.raft().toString());
        all.put("http.listener", own.http().toString());
        all.put("controller.quorum.voters", voterList);
        TestHost host;
        try {
            host = new TestHost(NodeConfig.suppliedBy(() -> withClusterId(all)), network);
        } catch (StartupException badSetting) {
            throw new IllegalArgumentException(badSetting.getMessage(), badSetting);
        }
        network.addRelay(
                new NetworkLink(NetworkLink.CLIENTS, id),
                advertised,
                own.client(),
                /* readsRequests= */ !protocol().hasTls());
        for (TestHost other : hosts) {
            addRelays(other, host);
            addRelays(host, other);
        }
        hosts.add(host);
        return host;
    }

    private Map<String, String> withListeners(Map<String, String> settings, Endpoint bound, Endpoint advertised) {
        if (security != null) {
            return security.nodeSettings(settings, bound, advertised, portAllocator.take());
        }
        Map<String, String> all = new HashMap<>(settings);
        all.put("listeners", "PLAINTEXT://" + bound);
        all.put("advertised.listeners", "PLAINTEXT://" + advertised);
        return all;
    }

    /** A cluster that one node founded takes more nodes only if that node's settings name it. */
    private Map<String, String> withClusterId(Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(settings);
        if (voterList.equals(settings.get("node.id") + "@" + settings.get("peer.listener")) && hosts.size() > 1) {
            DataFolder.clusterIdIn(hosts.get(0).config().dataFolder()).ifPresent(id -> clusterId = id);
            Optional.ofNullable(clusterId).ifPresent(id -> all.put("cluster.id", id));
        }
        return all;
    }

    /** For Raft too, since any node may be made a voter. */
    private void addRelays(TestHost caller, TestHost callee) {
        NetworkLink link = new NetworkLink(caller.id(), callee.id());
        network.addRelay(link, portAllocator.take(), callee.config().peerListener(), /* readsRequests= */ false);
        network.addRelay(link, portAllocator.take(), callee.config().raftListener(), /* readsRequests= */ false);
    }
}
