package io.tideline.console;

import io.tideline.broker.event.RecentEvents;
import io.tideline.broker.health.ClusterHealth;
import io.tideline.broker.health.PartitionCounts;
import io.tideline.broker.health.PartitionHealth;
import io.tideline.metadata.controller.Elections;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.NodeLoad;
import io.tideline.metadata.upgrade.UpgradeStatus;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.acl.AclOperation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The cluster at a glance. Whoever may not describe the cluster sees only which nodes are up, and their own topics. */
record OverviewPage(
        Badge health,
        List<NodeRow> nodes,
        boolean whole,
        boolean empty,
        Optional<Charts> charts,
        List<EventRow> events,
        String moreEvents,
        String troubled,
        boolean creates,
        String unpreferred,
        boolean elects,
        String upgrade) {
    private static final int MAX_EVENTS = 30;

    record NodeRow(
            int id,
            Badge state,
            String role,
            String release,
            String address,
            String rack,
            int leaders,
            int mostLeaders,
            String replicas) {}

    record EventRow(String time, Badge level, String text) {}

    static View of(Viewer viewer, TrafficSamples traffic) {
        boolean whole = viewer.rights().allowsOnCluster(AclOperation.DESCRIBE);
        ClusterImage image = viewer.image();
        PartitionCounts counts = PartitionCounts.of(image, whole ? image.topics() : viewer.topics());
        List<NodeInfo> nodes = image.nodes();
        int mostLeaders = nodes.stream()
                .mapToInt(node -> image.load(node.id()).leading())
                .max()
                .orElse(0);
        long displaced = image.imbalanced().stream()
                .filter(id -> viewer.rights()
                                .sees(image.topic(id.topicId()).orElseThrow().name())
                        && ElectLeaders.canReturn(image, image.partition(id).orElseThrow()))
                .count();
        UpgradeStatus upgrade = viewer.sources().upgrade().apply(image);
        Map<Integer, String> releases = upgrade.nodes().stream()
                .collect(Collectors.toMap(
                        UpgradeStatus.Node::id, node -> node.releaseName().orElse("")));
        PartitionHealthView health = viewer.health();
        long troubled =
                counts.worst() == PartitionHealth.HEALTHY && health.silent().isEmpty()
                        ? 0
                        : viewer.topics().stream()
                                .filter(topic -> health.of(topic).state() != PartitionHealthView.State.HEALTHY)
                                .count();
        List<RecentEvents.Dated> events = whole
                ? viewer.sources().events().newestFirst().stream()
                        .filter(dated -> viewer.sees(dated.event()))
                        .toList()
                : List.of();
        return new View(
                "overview",
                "Overview",
                "/",
                1_000,
                new OverviewPage(
                        verdict(viewer.clusterHealth(), health, counts),
                        nodes.stream()
                                .map(node -> rowOf(
                                        node,
                                        health.of(node),
                                        releases.getOrDefault(node.id(), ""),
                                        viewer.clusterHealth(),
                                        mostLeaders))
                                .toList(),
                        whole,
                        counts.partitions() == 0,
                        whole ? Optional.of(Charts.of(viewer, traffic)) : Optional.empty(),
                        events.stream()
                                .limit(MAX_EVENTS)
                                .map(OverviewPage::rowOf)
                                .toList(),
                        events.size() > MAX_EVENTS
                                ? DisplayFormat.count(events.size() - MAX_EVENTS, "earlier event")
                                : "",
                        troubled == 0 ? "" : DisplayFormat.count(troubled, "topic"),
                        viewer.allowedActions().creating(),
                        displaced == 0 ? "" : DisplayFormat.count(displaced, "partition"),
                        viewer.allowedActions().electing(),
                        whole && upgrade.isPending() ? progressOf(upgrade) : ""));
    }

    private static String progressOf(UpgradeStatus upgrade) {
        return "An upgrade is under way: "
                + upgrade.obstacle()
                        .orElse(
                                upgrade.held()
                                        ? "every node runs the new release, and finalization is held"
                                        : "every node runs the new release, and it will be finalized automatically")
                + ".";
    }

    private static Badge verdict(ClusterHealth clusterHealth, PartitionHealthView health, PartitionCounts counts) {
        List<NodeInfo> nodes = clusterHealth.image().nodes();
        List<Integer> down =
                nodes.stream().filter(NodeInfo::fenced).map(NodeInfo::id).toList();
        String cause = down.isEmpty()
                ? "All nodes are up, but "
                : (down.size() == 1 ? "Node %s is down, and " : "Nodes %s are down, and ")
                        .formatted(DisplayFormat.ranges(down));
        String silence = (health.silent().size() == 1 ? "Node %s is not answering." : "Nodes %s are not answering.")
                .formatted(DisplayFormat.ranges(List.copyOf(health.silent())));
        if (clusterHealth.controllerId() < 0) {
            return Badge.bad((health.silent().isEmpty() ? "" : silence + " ")
                    + "Node %d is in touch with no controller, and cannot tell how the cluster is."
                            .formatted(clusterHealth.nodeId()));
        } else if (!health.silent().isEmpty()) {
            return Badge.bad(silence);
        }
        return switch (counts.worst()) {
            case LEADERLESS ->
                Badge.bad(cause + "nobody leads " + DisplayFormat.count(counts.leaderless(), "partition") + "."
                        + awaitedIn(clusterHealth.image()));
            case BELOW_MINIMUM ->
                Badge.bad(cause + "too few replicas are in sync to write to "
                        + DisplayFormat.count(counts.belowMinimum(), "partition") + ".");
            case UNDER_REPLICATED ->
                Badge.warning(cause + "a replica is missing from "
                        + DisplayFormat.count(counts.underReplicated(), "partition") + "; reads and writes go on.");
            case HEALTHY ->
                down.isEmpty()
                        ? Badge.good("The cluster is healthy, with %s and %s in sync."
                                .formatted(
                                        DisplayFormat.count(nodes.size(), "node"),
                                        DisplayFormat.count(counts.partitions(), "partition")))
                        : Badge.warning(cause + "no partition depends on that.");
        };
    }

    private static String awaitedIn(ClusterImage image) {
        List<Integer> awaited = image.imbalanced().stream()
                .flatMap(id -> Elections.awaited(image, id).stream())
                .distinct()
                .sorted()
                .toList();
        return awaited.isEmpty()
                ? ""
                : " To end that, start %s %s."
                        .formatted(awaited.size() == 1 ? "node" : "nodes", DisplayFormat.ranges(awaited));
    }

    private static NodeRow rowOf(
            NodeInfo node, Badge state, String release, ClusterHealth clusterHealth, int mostLeaders) {
        NodeLoad load = clusterHealth.image().load(node.id());
        String role = node.id() == clusterHealth.controllerId()
                ? "Controller"
                : clusterHealth.voters().contains(node.id()) ? "Voter" : "";
        String address = new TreeMap<>(node.clientEndpoints())
                .values().stream().map(Endpoint::toString).collect(Collectors.joining(", "));
        return new NodeRow(
                node.id(),
                state,
                role,
                release,
                address,
                node.rack(),
                node.fenced() ? 0 : load.leading(),
                Math.max(1, mostLeaders),
                DisplayFormat.number(load.replicas().size()));
    }

    private static EventRow rowOf(RecentEvents.Dated dated) {
        return new EventRow(
                DisplayFormat.time(dated.time()),
                switch (dated.event().level()) {
                    case ERROR -> Badge.bad("Error");
                    case WARN -> Badge.warning("Warning");
                    default -> Badge.plain("Note");
                },
                dated.event().text());
    }
}
