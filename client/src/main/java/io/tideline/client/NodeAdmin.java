package io.tideline.client;

import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.admin.AdminCalls;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.message.AlterNodeRequest;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeNodesRequest;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Nodes. Apache Kafka has only {@link #describeCluster()}, and refuses the rest with {@code UNSUPPORTED_VERSION}. */
public final class NodeAdmin {
    /**
     * A cluster as one node sees it.
     *
     * @param id its id
     * @param tideline false for Apache Kafka and others that speak its protocol
     * @param nodes the live ones, in order of id
     */
    public record Cluster(String id, boolean tideline, List<Node> nodes) {}

    /**
     * A live node.
     *
     * @param id its id
     * @param address the host and port that it gives to clients
     * @param rack empty if it has none
     */
    public record Node(int id, String address, Optional<String> rack) {}

    /**
     * How the work is shared.
     *
     * @param balancing whether new nodes are given their share
     * @param movingPartitions how many moves are under way
     * @param nodes in order of id, with those that are down or retired
     */
    public record Balance(boolean balancing, int movingPartitions, List<Load> nodes) {}

    /**
     * What one node holds.
     *
     * @param id the node's
     * @param rack empty if it has none
     * @param live whether it is up
     * @param duty what it has been told to do
     * @param awaitsShare whether it is new, and has yet to get all of its share
     * @param replicas how many it holds
     * @param leading how many of those lead
     * @param preferred of how many it is the preferred leader
     * @param clockIsOff whether its clock is far from the other nodes', so that it leads only where no other can
     * @param awaitedBy how many partitions have no leader and wait for it, as it is down
     */
    public record Load(
            int id,
            Optional<String> rack,
            boolean live,
            Duty duty,
            boolean awaitsShare,
            int replicas,
            int leading,
            int preferred,
            boolean clockIsOff,
            int awaitedBy) {
        /** Of a node whose clock is not known to be off, and that no partition is known to wait for. */
        public Load(
                int id,
                Optional<String> rack,
                boolean live,
                Duty duty,
                boolean awaitsShare,
                int replicas,
                int leading,
                int preferred) {
            this(id, rack, live, duty, awaitsShare, replicas, leading, preferred, false, 0);
        }
    }

    /** What a node has been told to do. */
    public enum Duty {
        /** Its share of everything. */
        NORMAL,
        /** To keep its replicas, and lead only what no other node can. */
        MAINTENANCE,
        /** To give all its replicas away. */
        DECOMMISSIONING,
        /** Nothing: it has been removed for good. */
        RETIRED
    }

    private static final String BALANCING = "auto.replica.rebalance.enable";

    private final AdminCalls calls;
    private final ConfigAdmin configs;

    NodeAdmin(AdminCalls calls, ConfigAdmin configs) {
        this.calls = calls;
        this.configs = configs;
    }

    /**
     * Tries each address that the client was given, and then each that the cluster advertises, once and on a new
     * connection. What goes wrong is in the result, and does not fail it.
     */
    public CompletableFuture<List<Diagnosis>> diagnose() {
        return calls.diagnose();
    }

    /** The cluster's id and its live nodes. */
    public CompletableFuture<Cluster> describeCluster() {
        return calls.run(
                "describe the cluster",
                () -> calls.cluster()
                        .thenApply(answer -> new Cluster(
                                Objects.requireNonNullElse(answer.response().clusterId(), ""),
                                answer.from().isTideline(),
                                answer.response().brokers().stream()
                                        .map(node -> new Node(
                                                node.nodeId(),
                                                new Endpoint(node.host(), node.port()).toString(),
                                                Optional.ofNullable(node.rack())))
                                        .sorted(Comparator.comparingInt(Node::id))
                                        .toList())));
    }

    /** What each node holds. */
    public CompletableFuture<Balance> describeBalance() {
        return calls.run(
                "describe the nodes",
                () -> calls.ask(Apis.DESCRIBE_NODES, new DescribeNodesRequest(true))
                        .thenApply(response -> {
                            ClientErrors.check(response.errorCode(), null, "describe the nodes");
                            return response;
                        })
                        .thenApply(response -> new Balance(
                                response.balancing(),
                                response.movingPartitions(),
                                response.nodes().stream()
                                        .map(node -> new Load(
                                                node.nodeId(),
                                                Optional.of(node.rack()).filter(rack -> !rack.isEmpty()),
                                                node.live(),
                                                Duty.valueOf(node.duty()),
                                                node.awaitsShare(),
                                                node.replicas(),
                                                node.leading(),
                                                node.preferred(),
                                                node.clockIsOff(),
                                                node.awaitedBy()))
                                        .sorted(Comparator.comparingInt(Load::id))
                                        .toList())));
    }

    /** Moves leadership off a node, which keeps its replicas. */
    public CompletableFuture<Void> beginMaintenance(int nodeId) {
        return assign(nodeId, Duty.MAINTENANCE);
    }

    /** Begins to move every replica off a node, after which it is retired. Refused if too few replicas would be left. */
    public CompletableFuture<Void> decommission(int nodeId) {
        return assign(nodeId, Duty.DECOMMISSIONING);
    }

    /** Ends a node's maintenance, or cancels its decommissioning. */
    public CompletableFuture<Void> resume(int nodeId) {
        return assign(nodeId, Duty.NORMAL);
    }

    /** Pauses or resumes the moves that give a new node its share. */
    public CompletableFuture<Void> setBalancing(boolean on) {
        // Kafka would store the setting and do nothing, so the refusal has to come from another call.
        return describeBalance()
                .thenCompose(tideline -> configs.alterCluster(Map.of(BALANCING, Boolean.toString(on)), List.of()));
    }

    private CompletableFuture<Void> assign(int nodeId, Duty duty) {
        String task = "change the duty of node " + nodeId;
        return calls.run(
                task,
                () -> calls.change(Apis.ALTER_NODE, new AlterNodeRequest(nodeId, duty.name()))
                        .thenAccept(response ->
                                AdminCalls.checkChange(response.errorCode(), response.errorMessage(), task)));
    }
}
