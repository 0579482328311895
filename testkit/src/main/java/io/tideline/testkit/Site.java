package io.tideline.testkit;

import io.tideline.broker.StartupException;
import io.tideline.broker.config.NodeConfig;
import io.tideline.metadata.durable.DurableFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** All that one cluster holds on the machine: its hosts, their network, ports and folder. */
final class Site implements AutoCloseable {
    /** What the kit sets on each node, and a user therefore cannot. */
    static final Set<String> OWN_SETTINGS = Set.of(
            "node.id",
            "log.dirs",
            "listeners",
            "advertised.listeners",
            "peer.listener",
            "raft.listener",
            "http.listener",
            "controller.quorum.voters");

    /** Work on one host. */
    interface Task {
        void run(Host host) throws IOException;
    }

    private final Path folder;
    private final Ports ports = new Ports();
    private final Network network = new Network();
    private final List<Host> hosts = new ArrayList<>();

    private Site(Path folder) {
        this.folder = folder;
    }

    /** Starts no node. {@code settings} has an element for each, and the first {@code voters} of them vote. */
    static Site layOut(List<Map<String, String>> settings, int voters) {
        Site site;
        try {
            site = new Site(Files.createTempDirectory("tideline-testkit-").toAbsolutePath());
        } catch (IOException cause) {
            throw new UncheckedIOException("Cannot make a folder for the cluster: check 'java.io.tmpdir'.", cause);
        }
        try {
            site.addHosts(settings, voters);
            return site;
        } catch (RuntimeException failure) {
            site.close();
            throw failure;
        }
    }

    /** Runs a task for all the hosts at once, and throws only when all have finished. */
    static void together(List<Host> hosts, Task task) {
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

    static void on(Host host, Task task) {
        try {
            task.run(host);
        } catch (IOException cause) {
            throw new UncheckedIOException("Cannot change the files of node " + host.id() + ".", cause);
        }
    }

    Network network() {
        return network;
    }

    List<Host> hosts() {
        return hosts;
    }

    Host host(int id) {
        if (id < 1 || id > hosts.size()) {
            throw new IllegalArgumentException(
                    "There is no node %s: the cluster's nodes are 1 to %s.".formatted(id, hosts.size()));
        }
        return hosts.get(id - 1);
    }

    void kill(List<Host> victims) {
        victims.forEach(host -> host.latest().ifPresent(NodeRun::doom));
        together(victims, Host::kill);
    }

    void reportCrash() {
        hosts.forEach(host -> host.latest().ifPresent(NodeRun::reportCrash));
    }

    @Override
    public void close() {
        try (ports;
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

    private void addHosts(List<Map<String, String>> settings, int voters) {
        List<NodeAddresses> addresses =
                settings.stream().map(node -> NodeAddresses.from(ports)).toList();
        String voterList = IntStream.rangeClosed(1, voters)
                .mapToObj(id -> id + "@" + addresses.get(id - 1).peer())
                .collect(Collectors.joining(","));
        for (int id = 1; id <= settings.size(); id++) {
            NodeAddresses own = addresses.get(id - 1);
            addRelays(id, own, settings.size(), voters);
            Map<String, String> all = new HashMap<>(settings.get(id - 1));
            all.put("node.id", Integer.toString(id));
            all.put("log.dirs", folder.resolve("node-" + id).toString());
            all.put("listeners", "PLAINTEXT://" + own.client());
            all.put("advertised.listeners", "PLAINTEXT://" + network.route(Link.CLIENTS, own.client()));
            all.put("peer.listener", own.peer().toString());
            all.put("raft.listener", own.raft().toString());
            all.put("http.listener", own.http().toString());
            all.put("controller.quorum.voters", voterList);
            try {
                hosts.add(new Host(NodeConfig.of(all), network));
            } catch (StartupException badSetting) {
                throw new IllegalArgumentException(badSetting.getMessage(), badSetting);
            }
        }
    }

    private void addRelays(int id, NodeAddresses own, int nodes, int voters) {
        network.addRelay(new Link(Link.CLIENTS, id), ports.take(), own.client());
        for (int caller = 1; caller <= nodes; caller++) {
            if (caller != id) {
                network.addRelay(new Link(caller, id), ports.take(), own.peer());
                if (caller <= voters && id <= voters) {
                    network.addRelay(new Link(caller, id), ports.take(), own.raft());
                }
            }
        }
    }
}
