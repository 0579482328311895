package io.tideline.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tideline.history.Entry;
import io.tideline.history.History;
import io.tideline.history.Partition;
import io.tideline.protocol.record.BatchRecord;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Real Tideline nodes inside this JVM, on loopback ports, with faults to inject. Get one from {@link TidelineTest} or
 * from {@link #builder()}. Safe for any thread.
 *
 * <p>Nodes are named by their ids, which count from 1. A fault is in place when its method returns, and the cluster then
 * takes its own time to notice. A method that waits throws an {@link AssertionError} after the {@linkplain
 * ClusterBuilder#timeout timeout}. An unknown node, topic or partition is an {@link IllegalArgumentException}, and a
 * closed cluster an {@link IllegalStateException}. So is a node that has stopped by itself, unless it was decommissioned:
 * the next wait reports it, or else {@link #close}.
 */
public final class TestCluster implements AutoCloseable {
    private final ClusterResources resources;
    private final Map<String, String> commonSettings;
    private final ClusterObserver observer;
    private volatile boolean closed;

    TestCluster(ClusterResources resources, Map<String, String> commonSettings, Duration timeout) {
        this.resources = resources;
        this.commonSettings = Map.copyOf(commonSettings);
        this.observer = new ClusterObserver(resources, timeout, this::resources);
    }

    /** Three nodes at their default settings, until it is told otherwise. */
    public static ClusterBuilder builder() {
        return new ClusterBuilder();
    }

    /** The value for a client's {@code bootstrap.servers}. It names every node so far, and stays valid. */
    public String bootstrapServers() {
        return nodes().stream().map(this::address).collect(Collectors.joining(","));
    }

    /**
     * All that a Kafka client needs to connect, in a new map that is the caller's to add to. Where the cluster has
     * {@linkplain ClusterBuilder#security security}, the client is the super user {@code admin}.
     */
    public Map<String, Object> clientProperties() {
        return resources().security().isPresent() ? clientProperties(ClusterSecurity.ADMIN) : addressProperties();
    }

    /** Like {@link #clientProperties()}, as one of the cluster's {@linkplain ClusterBuilder#users users}. */
    public Map<String, Object> clientProperties(String user) {
        Map<String, Object> all = addressProperties();
        all.putAll(security().clientSettings(user));
        return all;
    }

    /**
     * Writes {@link #clientProperties()} to a new file, for Tideline's client and command line and for Kafka's tools. It is
     * deleted with the cluster.
     */
    public Path clientFile() {
        return resources.writeClientFile(clientProperties());
    }

    /** Like {@link #clientFile()}, as one of the cluster's {@linkplain ClusterBuilder#users users}. */
    public Path clientFile(String user) {
        return resources.writeClientFile(clientProperties(user));
    }

    /** The password that was generated for a user, which is good for every mechanism that the nodes serve. */
    public String password(String user) {
        return security().password(user);
    }

    /** The {@code host:port} at which clients reach one node. */
    public String address(int node) {
        return host(node).config().advertisedListener().toString();
    }

    /** The ids of all nodes, running or not. */
    public List<Integer> nodes() {
        return resources().hosts().stream().map(TestHost::id).toList();
    }

    /** Whether a node has been started and has not stopped since. A paused node counts as running. */
    public boolean isRunning(int node) {
        return host(node).running().isPresent();
    }

    /** A node's data folder, which is deleted with the cluster. */
    public Path dataFolder(int node) {
        return host(node).drive().folder();
    }

    /** Like {@link #addNode(Map)}, with only the settings that are for every node. */
    public int addNode() {
        return addNode(Map.of());
    }

    /**
     * Starts a node that is not a voter, and returns its id once it serves clients.
     *
     * @param settings its own, such as {@code broker.rack}, which win over those for every node
     */
    public int addNode(Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(commonSettings);
        settings.forEach(
                (name, value) -> all.put(ClusterBuilder.requireSettable(name), requireNonNull(value, "value")));
        TestHost host;
        synchronized (this) {
            host = resources().addHost(all);
            host.start();
        }
        observer.awaitJoined(host);
        return host.id();
    }

    /** Creates a topic with the default number of replicas: three, or one on each node if there are fewer. */
    public void createTopic(String name, int partitions) {
        TopicCreator.create(resources(), observer, name, partitions, TopicCreator.DEFAULT_REPLICAS, Map.of());
    }

    /**
     * Creates a topic, and returns when every live node knows it.
     *
     * @param settings topic settings, such as {@code min.insync.replicas}
     * @throws IllegalArgumentException with the cluster's reason, if it refuses
     */
    public void createTopic(String name, int partitions, int replicas, Map<String, String> settings) {
        if (replicas < 1 || replicas > nodes().size()) {
            throw new IllegalArgumentException("Cannot create topic '%s' with %s replicas: choose 1 to %s."
                    .formatted(name, replicas, nodes().size()));
        }
        TopicCreator.create(resources(), observer, name, partitions, (short) replicas, settings);
    }

    /** The controller, once there is one that a majority of the voters can reach. */
    public int controller() {
        return observer.awaitController();
    }

    /** A partition's leader, once it has a running one. That may be a node whose fault the cluster has yet to notice. */
    public int leaderOf(String topic, int partition) {
        return observer.awaitLeader(topic, partition, leader -> true);
    }

    /** The nodes that hold a partition. */
    public List<Integer> replicasOf(String topic, int partition) {
        return observer.partition(topic, partition).replicas();
    }

    /** A partition's in-sync replicas, as the cluster has them on record at this moment. */
    public List<Integer> isrOf(String topic, int partition) {
        return observer.partition(topic, partition).isr();
    }

    /** Waits for a leader that is running, not paused and not isolated from its peers, and returns it. */
    public int awaitLeader(String topic, int partition) {
        return observer.awaitLeader(topic, partition, observer::isInTouch);
    }

    /** Like {@link #awaitLeader}, for any leader but {@code former}. */
    public int awaitNewLeader(String topic, int partition, int former) {
        host(former);
        return observer.awaitLeader(topic, partition, leader -> leader != former && observer.isInTouch(leader));
    }

    /** Waits until each partition has a leader, and all its replicas are running, in sync and not known to be damaged. */
    public void awaitFullIsr(String topic) {
        observer.awaitFullIsr(topic);
    }

    /** Waits until every running node is registered with the controller, and every running voter has its vote. */
    public void awaitReady() {
        observer.awaitReady();
    }

    /** Waits until a node whose decommissioning has been asked for is out of the cluster, and has ended. */
    public void awaitDecommissioned(int node) {
        observer.awaitDecommissioned(host(node));
    }

    /** Every committed record of a topic, with its value as UTF-8 text: what {@link History#check} takes. */
    public List<Entry<String>> contents(String topic) {
        return contents(topic, value -> new String(value, UTF_8));
    }

    /**
     * Every committed record of a topic, by partition and then by offset. It waits for leaders, and is not affected by
     * faults between clients and nodes. Records with a null value are left out, as are those of aborted transactions,
     * and all from the start of an open one.
     */
    public <V> List<Entry<V>> contents(String topic, Function<byte[], V> decodeValue) {
        List<Entry<V>> entries = new ArrayList<>();
        for (int index = 0; index < observer.topic(topic).partitions().size(); index++) {
            Partition partition = new Partition(topic, index);
            for (BatchRecord record : new PartitionReader(resources, observer, partition).read()) {
                byte[] value = record.value();
                if (value != null) {
                    entries.add(new Entry<>(partition, record.offset(), decodeValue.apply(value)));
                }
            }
        }
        return entries;
    }

    /** As SIGTERM: nodes hand over and stop. One that is down stays so. A paused node or a hung disk is an error. */
    public synchronized void stop(int... nodes) {
        List<TestHost> hosts = hosts(nodes);
        hosts.forEach(TestHost::requireAbleToStop);
        ClusterResources.together(hosts, TestHost::stop);
    }

    /** Ends nodes at one instant, as {@code kill -9} would. Unsynced writes survive, and a pause or a hang ends. */
    public synchronized void kill(int... nodes) {
        resources.kill(hosts(nodes));
    }

    /** Kills nodes at one instant, and drops what they had not synced to their journals, segments and checkpoints. */
    public synchronized void powerCut(int... nodes) {
        kill(nodes);
        ClusterResources.together(hosts(nodes), host -> host.drive().dropUnsynced());
    }

    /** Kills nodes and gives them empty disks. They stay down until they are restarted. */
    public synchronized void wipe(int... nodes) {
        kill(nodes);
        ClusterResources.together(hosts(nodes), host -> host.drive().wipe());
    }

    /**
     * Starts nodes on their old ports and folders, after a clean stop if they are running. It does not wait for them to
     * register, which takes a majority of the voters: see {@link #awaitReady} and {@link #awaitFullIsr}.
     */
    public synchronized void restart(int... nodes) {
        stop(nodes);
        ClusterResources.together(hosts(nodes), TestHost::start);
    }

    /** Freezes a node, much as SIGSTOP would: its connections stay open, and it neither acts nor answers. */
    public synchronized void pause(int node) {
        host(node).requireRunning("pause").pause();
    }

    /** Ends a {@link #pause}, and no other fault. */
    public synchronized void resume(int node) {
        host(node).requireRunning("resume").resume();
    }

    /** Cuts a node off from clients and from all other nodes. */
    public synchronized void isolate(int node) {
        cutBothWays(Stream.concat(peerLinks(node), Stream.of(clientLink(node))));
    }

    /** Cuts a node off from all other nodes. Clients still reach it. */
    public synchronized void isolateFromPeers(int node) {
        cutBothWays(peerLinks(node));
    }

    /** Cuts a node off from clients. Other nodes still reach it, so it keeps its leaderships. */
    public synchronized void isolateFromClients(int node) {
        cutBothWays(Stream.of(clientLink(node)));
    }

    /** Cuts the link between two nodes. It goes silent: nothing is refused or closed, and bytes wait for the healing. */
    public synchronized void cut(int node, int other) {
        cutBothWays(Stream.of(link(node, other)));
    }

    /** Holds back what one node sends to another. Open connections still carry the other way, and no new one opens. */
    public synchronized void cutOneWay(int from, int to) {
        NetworkLink link = link(from, to);
        resources.network().change(faults -> faults.cut(link));
    }

    /** Delays all traffic between two nodes, by this much each way. */
    public synchronized void delay(int node, int other, Duration eachWay) {
        delayBothWays(link(node, other), eachWay);
    }

    /** Delays all traffic between a node and its clients, by this much each way. */
    public synchronized void delayClients(int node, Duration eachWay) {
        delayBothWays(clientLink(node), eachWay);
    }

    /**
     * Lets the next write that a node accepts succeed, and closes the client's connection in place of the
     * acknowledgement. Each call drops one more.
     *
     * @return completes when that has happened, and is cancelled if the node is healed first. Actions chained to it run
     *     on the network's thread, so any that blocks or calls this cluster must be {@code Async}.
     * @throws IllegalStateException if clients use TLS
     */
    public synchronized CompletableFuture<Void> dropNextAcknowledgement(int node) {
        host(node);
        if (resources.protocol().hasTls()) {
            throw new IllegalStateException(
                    "Cannot drop an acknowledgement under %s, since TLS hides which answer is one: use SASL_PLAINTEXT or PLAINTEXT for this test."
                            .formatted(resources.protocol()));
        }
        CompletableFuture<Void> dropped = new CompletableFuture<>();
        resources.network().change(faults -> faults.dropAcknowledgement(node, dropped));
        return dropped;
    }

    /**
     * Inverts a byte in a node's files. A running node may go on serving from memory, so stop or kill it first.
     *
     * @throws IllegalStateException if the node has nothing in that place
     */
    public synchronized void corrupt(int node, Damage damage) {
        ClusterResources.on(
                host(node), host -> damage.inflict(node, host.drive().folder()));
    }

    /** Takes all the free space on nodes' disks, and returns when those that are able to have noticed. */
    public synchronized void fillDisk(int... nodes) {
        List<TestHost> hosts = hosts(nodes);
        ClusterResources.together(hosts, host -> host.drive().fill());
        observer.awaitTrue(
                "the nodes to notice their full disks",
                () -> hosts.stream()
                        .flatMap(host -> host.running().stream())
                        .allMatch(run -> run.isStuck() || run.node().isDiskFull()));
    }

    /** Makes a node's reads, writes and syncs block, those of its metadata log included. The node itself runs on. */
    public synchronized void hangDisk(int node) {
        host(node).requireRunning("hang the disk of").hangDisk();
    }

    /** Ends every cut, delay, pending drop, pause, hung disk and full disk. Nodes that are down stay down. */
    public synchronized void heal() {
        heal(resources().hosts());
    }

    /** Like {@link #heal()}, for one node and all its links. */
    public synchronized void heal(int node) {
        heal(List.of(host(node)));
    }

    /** Kills the nodes, frees their ports and deletes their files. A second call does nothing. */
    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            resources.close();
        }
    }

    /** False for a closed cluster, as its nodes are down. */
    boolean isFreeOfFaults() {
        return resources.isFreeOfFaults();
    }

    void reportCrash() {
        resources.reportCrash();
    }

    synchronized void healIfOpen() {
        if (!closed) {
            heal();
        }
    }

    private Map<String, Object> addressProperties() {
        return new HashMap<>(Map.of(
                "bootstrap.servers",
                bootstrapServers(),
                "security.protocol",
                resources.protocol().name()));
    }

    private ClusterSecurity security() {
        return resources()
                .security()
                .orElseThrow(() -> new IllegalStateException(
                        "A cluster has no users under PLAINTEXT: start it with 'security' set to SASL_SSL."));
    }

    private void heal(List<TestHost> hosts) {
        for (TestHost host : hosts) {
            host.drive().free();
            host.latest().ifPresent(NodeRun::unstick);
        }
        resources.network().change(faults -> hosts.forEach(host -> faults.heal(host.id())));
    }

    private void cutBothWays(Stream<NetworkLink> links) {
        List<NetworkLink> all =
                links.flatMap(link -> Stream.of(link, link.reversed())).toList();
        resources.network().change(faults -> all.forEach(faults::cut));
    }

    private void delayBothWays(NetworkLink link, Duration delay) {
        if (delay.isNegative() || delay.toDays() > 0) {
            throw new IllegalArgumentException(
                    "A delay must be from zero to less than a day, not %s.".formatted(delay));
        }
        resources.network().change(faults -> {
            faults.delay(link, delay);
            faults.delay(link.reversed(), delay);
        });
    }

    /** Includes the links to nodes that have yet to be added, so that none of them ends an isolation. */
    private Stream<NetworkLink> peerLinks(int node) {
        host(node);
        return IntStream.rangeClosed(1, ClusterResources.MAX_NODES)
                .filter(other -> other != node)
                .mapToObj(other -> new NetworkLink(node, other));
    }

    private NetworkLink clientLink(int node) {
        return new NetworkLink(NetworkLink.CLIENTS, host(node).id());
    }

    private NetworkLink link(int from, int to) {
        if (host(from) == host(to)) {
            throw new IllegalArgumentException("Node %s has no link to itself: name two nodes.".formatted(from));
        }
        return new NetworkLink(from, to);
    }

    private List<TestHost> hosts(int... nodes) {
        if (nodes.length == 0) {
            throw new IllegalArgumentException("Name at least one node.");
        }
        return Arrays.stream(nodes).distinct().mapToObj(this::host).toList();
    }

    private TestHost host(int node) {
        return resources().host(node);
    }

    private ClusterResources resources() {
        if (closed) {
            throw new IllegalStateException("The cluster is closed: start a new one.");
        }
        return resources;
    }
}
