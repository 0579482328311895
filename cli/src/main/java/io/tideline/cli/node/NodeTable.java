package io.tideline.cli.node;

import io.tideline.metadata.image.NodeState.Duty;
import io.tideline.protocol.message.DescribeNodesResponse;
import io.tideline.protocol.message.DescribeNodesResponse.DescribedNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What {@code tideline node list} prints. */
final class NodeTable {
    private static final List<String> HEADINGS =
            List.of("NODE", "RACK", "STATE", "REPLICAS", "LEADING", "PREFERRED", "DUTY");

    private NodeTable() {}

    static List<String> lines(DescribeNodesResponse cluster) {
        List<List<String>> rows = new ArrayList<>(List.of(HEADINGS));
        cluster.nodes().stream()
                .sorted(Comparator.comparingInt(DescribedNode::nodeId))
                .forEach(node -> rows.add(row(node)));
        List<String> lines = new ArrayList<>();
        rows.forEach(row -> lines.add(aligned(row, rows)));
        lines.add("");
        lines.add("Partitions being moved: " + cluster.movingPartitions());
        lines.add("Balancing: " + (cluster.balancing() ? "on" : "paused"));
        return lines;
    }

    private static List<String> row(DescribedNode node) {
        boolean isOwed = node.awaitsShare() && node.duty().equals(Duty.NORMAL.name());
        return List.of(
                Integer.toString(node.nodeId()),
                node.rack().isEmpty() ? "-" : node.rack(),
                node.live() ? "up" : "down",
                Integer.toString(node.replicas()),
                Integer.toString(node.leading()),
                Integer.toString(node.preferred()),
                node.duty().toLowerCase(Locale.ROOT) + (isOwed ? ", awaiting its share" : ""));
    }

    private static String aligned(List<String> row, List<List<String>> rows) {
        return IntStream.range(0, row.size())
                .mapToObj(column -> {
                    int width = rows.stream()
                            .mapToInt(any -> any.get(column).length())
                            .max()
                            .orElseThrow();
                    return row.get(column) + " ".repeat(width - row.get(column).length());
                })
                .collect(Collectors.joining("  "))
                .stripTrailing();
    }
}
