package io.tideline.harness.cluster;

import static io.tideline.harness.process.Wait.waitFor;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.tideline.harness.disk.LoopDisk;
import io.tideline.harness.network.Subnet;
import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.PortBlock;
import io.tideline.harness.process.Workspace;
import io.tideline.harness.wire.Requests;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.awaitility.core.ConditionFactory;
import org.jspecify.annotations.Nullable;

/** A cluster on this machine. One of real processes lasts as long as its workspace. For use by one thread. */
public final class Cluster {
    private final Distribution distribution;
    private final List<ClusterNode> nodes;
    private final List<LoopDisk> disks;
    private final @Nullable Subnet subnet;
    private final long launchedNanos = System.nanoTime();

    private Cluster(Distribution distribution, List<ClusterNode> nodes, List<LoopDisk> disks, @Nullable Subnet subnet) {
        this.subnet = subnet;
        this.distribution = distribution;
        this.nodes = List.copyOf(nodes);
        this.disks = List.copyOf(disks);
    }

    /** Starts a new cluster, and returns once every node lists all the others. */
    public static Cluster start(Distribution distribution, ClusterSpec spec, Workspace workspace) {
        PortBlock ports = workspace.reservePorts();
        Subnet subnet =
                spec.inNamespaces() ? Subnet.create(workspace, ports.of(1).client(), spec.nodes()) : null;
        List<LoopDisk> disks = new ArrayList<>();
        List<NodeLayout> layouts = new ArrayList<>();
        for (int id = 1; id <= spec.nodes(); id++) {
            String name = "disk-" + id;
            if (spec.onLoopDisks()) {
                disks.add(LoopDisk.create(workspace, name));
            }
            Path disk = spec.onLoopDisks() ? disks.get(id - 1).mountPoint() : workspace.folder(name);
            layouts.add(new NodeLayout(
                    id,
                    id <= spec.voters(),
                    subnet == null ? PortBlock.HOST : subnet.addressOf(id),
                    ports.of(id),
                    disk));
        }

        List<Path> files = new ArrayList<>();
        for (NodeLayout layout : layouts) {
            Map<String, String> settings = new TreeMap<>(distribution.settings(layout, layouts));
            settings.putAll(spec.settingsOf(layout.id()));
            files.add(writeNodeFile(workspace, "node-" + layout.id(), settings));
        }
        distribution.prepare(files, workspace);

        List<ClusterNode> nodes = new ArrayList<>();
        for (NodeLayout layout : layouts) {
            // Asked for at each start, since a node's release may change between them.
            Supplier<ChildProcess> launch = () -> {
                List<String> command = distribution.command(layout, files.get(layout.id() - 1), workspace);
                return workspace.start(
                        "node-" + layout.id(), subnet == null ? command : subnet.inside(layout.id(), command));
            };
            nodes.add(new ClusterNode(layout, new ProcessRunner(launch)));
        }
        Cluster cluster = new Cluster(distribution, nodes, disks, subnet);
        cluster.awaitMembership();
        return cluster;
    }

    /** Of nodes that something else has started. */
    public static Cluster of(Distribution distribution, List<ClusterNode> nodes) {
        return new Cluster(distribution, nodes, List.of(), null);
    }

    public static Path writeNodeFile(Workspace workspace, String name, Map<String, String> settings) {
        return workspace.write(
                name + ".properties",
                settings.entrySet().stream()
                        .map(setting -> setting.getKey() + "=" + setting.getValue())
                        .toList());
    }

    /** Since the last node was launched. */
    public Duration age() {
        return Duration.ofNanos(System.nanoTime() - launchedNanos);
    }

    public List<ClusterNode> nodes() {
        return nodes;
    }

    public ClusterNode node(int id) {
        return nodes.get(id - 1);
    }

    public List<ClusterNode> nodesOtherThan(ClusterNode excluded) {
        return nodes.stream().filter(node -> !node.equals(excluded)).toList();
    }

    /** The nodes that have not been stopped, killed or frozen. */
    public List<ClusterNode> runningNodes() {
        return nodes.stream().filter(ClusterNode::isRunning).toList();
    }

    public String bootstrapServers() {
        return nodes.stream().map(ClusterNode::address).collect(joining(","));
    }

    public ClusterTopics topics() {
        return new ClusterTopics(this);
    }

    /** Waits until a running node is the controller, and returns it. */
    public ClusterNode controller() {
        return node(await("a controller")
                .until(() -> distribution.controllerId(anyNode()), id -> id > 0 && node(id).isRunning()));
    }

    public LoopDisk diskOf(ClusterNode node) {
        return disks.get(node.id() - 1);
    }

    public Subnet subnet() {
        return Objects.requireNonNull(subnet, "Only a cluster in namespaces has links that can be cut");
    }

    /** Ends every fault, and waits until each node lists all the others. */
    public void heal() {
        healDisks();
        if (subnet != null) {
            nodes.forEach(node -> subnet().heal(node.id()));
        }
        nodes.forEach(ClusterNode::revive);
        awaitMembership();
    }

    public void healDisks() {
        disks.forEach(LoopDisk::heal);
    }

    /** Waits until every running node lists the running nodes and no others. */
    public void awaitMembership() {
        Set<Integer> running = runningNodes().stream().map(ClusterNode::id).collect(toSet());
        for (ClusterNode node : runningNodes()) {
            await(node + " to list nodes " + running).until(() -> listedBy(node), running::equals);
        }
    }

    /** Makes all that the nodes have written so far safe from {@link #cutPower()}. */
    public void syncDisks() {
        disks.forEach(LoopDisk::sync);
    }

    /** Cuts the power of all nodes, and leaves them down with only what they had synced. */
    public void cutPower() {
        cutPower(nodes);
    }

    public void cutPower(List<ClusterNode> victims) {
        if (disks.isEmpty()) {
            throw new IllegalStateException("Only a cluster on loop disks can lose power");
        }
        // Frozen first, so that no node gets to react to its own disk's end or to another node's.
        victims.stream().filter(ClusterNode::isRunning).forEach(ClusterNode::freeze);
        victims.forEach(node -> diskOf(node).cutPower());
        victims.forEach(ClusterNode::kill);
        victims.forEach(node -> diskOf(node).restorePower());
    }

    /** The CPU time of all nodes since each last started. */
    public Duration cpuTime() {
        return nodes.stream().map(node -> node.process().cpuTime()).reduce(Duration.ZERO, Duration::plus);
    }

    /** The ISR shrinks counted by the running nodes since each last started. */
    public long isrShrinks() {
        return runningNodes().stream().mapToLong(distribution::isrShrinks).sum();
    }

    /** Throws if any node has exited without being told to. */
    public void requireNoCrash() {
        nodes.forEach(ClusterNode::requireNoCrash);
    }

    ClusterNode anyNode() {
        return runningNodes().get(0);
    }

    /** A wait that puts up with nodes which do not listen yet, but ends at once if one crashes. */
    ConditionFactory await(String what) {
        return waitFor(what).ignoreException(UncheckedIOException.class).failFast(this::requireNoCrash);
    }

    private static Set<Integer> listedBy(ClusterNode node) {
        return node.call(Requests.metadata(), 12, MetadataResponseData.class).brokers().stream()
                .map(MetadataResponseBroker::nodeId)
                .collect(toSet());
    }
}
