package io.tideline.cli.node;

import io.tideline.cli.report.Report;
import io.tideline.cli.report.ReportTable;
import io.tideline.client.Admin;
import io.tideline.client.NodeAdmin;
import io.tideline.client.TopicAdmin;
import io.tideline.client.VoterAdmin;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A Tideline or Kafka cluster as one node sees it. Some facts are available only from Tideline. */
public final class ClusterOverview {
    /** A cluster with no controller does not answer this request, so a timeout means that there is none. */
    private static final Duration QUORUM_TIMEOUT = Duration.ofSeconds(3);

    private final NodeAdmin.Cluster cluster;
    private final List<TopicAdmin.Topic> topics;
    private final List<TopicAdmin.Partition> partitions;
    private final NodeAdmin.@Nullable Balance balance;
    private final CompletableFuture<Optional<VoterAdmin.Quorum>> quorum;

    public ClusterOverview(Admin admin) {
        cluster = admin.nodes().describeCluster().join();
        quorum = admin.voters()
                .describe()
                .handle((found, failure) -> Optional.ofNullable(found))
                .completeOnTimeout(Optional.empty(), QUORUM_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
        topics = admin.topics().list().join();
        partitions =
                topics.stream().flatMap(topic -> topic.partitions().stream()).toList();
        balance = cluster.tideline() ? admin.nodes().describeBalance().join() : null;
    }

    public Report status(boolean withRetired) {
        return new Report()
                .with("cluster", cluster.id())
                .with("healthy", problems().isEmpty())
                .with(
                        "controller",
                        quorum.join().map(VoterAdmin.Quorum::controller).orElse(null))
                .with(
                        "topics",
                        topics.stream().filter(topic -> !topic.internal()).count())
                .with("partitions", partitions.size())
                .with("leaderless", leaderless().size())
                .with("underReplicated", underReplicated().size())
                .with(
                        "notOnPreferredLeader",
                        partitions.stream()
                                .filter(partition -> partition.leader().isPresent()
                                        && partition.leader().getAsInt() != partition.preferredLeader())
                                .count())
                .with("moving", balance == null ? null : balance.movingPartitions())
                .with("balancing", balance == null ? null : balance.balancing())
                .with("nodes", nodes(withRetired));
    }

    public ReportTable<NodeAdmin.Load> nodes(boolean withRetired) {
        Map<Integer, String> addresses =
                cluster.nodes().stream().collect(Collectors.toMap(NodeAdmin.Node::id, NodeAdmin.Node::address));
        return new ReportTable<>(loads().stream()
                        .filter(node -> withRetired || node.duty() != NodeAdmin.Duty.RETIRED)
                        .toList())
                .column("node", NodeAdmin.Load::id)
                .column("address", node -> addresses.get(node.id()))
                .column("rack", node -> node.rack().orElse(null))
                .column("state", node -> node.live() ? "up" : "down")
                .column("replicas", NodeAdmin.Load::replicas)
                .column("leading", NodeAdmin.Load::leading)
                .column("preferred", NodeAdmin.Load::preferred)
                .column("duty", node -> node.duty().name().toLowerCase(Locale.ROOT))
                .column("awaitsShare", ClusterOverview::awaitsShare);
    }

    /** One sentence each. None if the cluster is healthy. */
    public List<String> problems() {
        List<String> problems = new ArrayList<>();
        if (quorum.join().isEmpty()) {
            problems.add("There is no controller.");
        }
        Stream<Integer> absentVoters = quorum.join().stream()
                .flatMap(found -> found.voters().stream())
                .filter(voter -> voter.behind().isEmpty())
                .map(VoterAdmin.Follower::id);
        Stream<Integer> down = loads().stream()
                .filter(node -> !node.live() && node.duty() != NodeAdmin.Duty.RETIRED)
                .map(NodeAdmin.Load::id);
        Stream.concat(down, absentVoters)
                .distinct()
                .sorted()
                .forEach(node -> problems.add("Node %s is down.".formatted(node)));
        loads().stream()
                .filter(node -> node.live() && node.clockIsOff())
                .forEach(node -> problems.add("Node %s's clock is far from the other nodes'.".formatted(node.id())));
        some("Partitions with no leader", leaderless()).ifPresent(problems::add);
        loads().stream()
                .filter(node -> node.awaitedBy() > 0)
                .forEach(node -> problems.add(
                        "Partitions that wait for node %s: %s. Start it, or give up what only it may have with 'tideline cluster elect-leaders --unclean'."
                                .formatted(node.id(), node.awaitedBy())));
        some("Partitions with a replica out of sync", underReplicated()).ifPresent(problems::add);
        return problems;
    }

    public static boolean awaitsShare(NodeAdmin.Load node) {
        return node.awaitsShare() && node.duty() == NodeAdmin.Duty.NORMAL;
    }

    public List<TopicAdmin.Partition> leaderless() {
        return partitions.stream()
                .filter(partition -> partition.leader().isEmpty())
                .toList();
    }

    private List<TopicAdmin.Partition> underReplicated() {
        return partitions.stream()
                .filter(partition -> !partition.outOfSync().isEmpty())
                .toList();
    }

    /** Kafka does not list nodes that are down, but they still appear in the replica lists. */
    private List<NodeAdmin.Load> loads() {
        if (balance != null) {
            return balance.nodes();
        }
        Map<Integer, NodeAdmin.Node> live =
                cluster.nodes().stream().collect(Collectors.toMap(NodeAdmin.Node::id, node -> node));
        return Stream.concat(
                        live.keySet().stream(), partitions.stream().flatMap(partition -> partition.replicas().stream()))
                .distinct()
                .sorted()
                .map(id -> new NodeAdmin.Load(
                        id,
                        Optional.ofNullable(live.get(id)).flatMap(NodeAdmin.Node::rack),
                        live.containsKey(id),
                        NodeAdmin.Duty.NORMAL,
                        false,
                        count(partition -> partition.replicas().contains(id)),
                        count(partition -> partition.leader().equals(OptionalInt.of(id))),
                        count(partition -> partition.preferredLeader() == id)))
                .toList();
    }

    private int count(Predicate<TopicAdmin.Partition> test) {
        return (int) partitions.stream().filter(test).count();
    }

    private static Optional<String> some(String what, List<TopicAdmin.Partition> found) {
        return found.stream()
                .findFirst()
                .map(first -> "%s: %s, such as %s.".formatted(what, found.size(), first.topicPartition()));
    }
}
