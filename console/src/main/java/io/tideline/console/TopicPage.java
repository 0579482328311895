package io.tideline.console;

import io.tideline.broker.health.PartitionHealth;
import io.tideline.broker.query.PartitionOffsets;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** One topic, as a grid of its partitions by the nodes that hold them. */
record TopicPage(
        String name,
        Badge health,
        String summary,
        String recordsHref,
        String sendHref,
        String electHref,
        String editHref,
        List<Column> columns,
        List<Row> rows,
        ListPage<?> slice,
        List<Setting> settings,
        boolean hasSettings,
        String cleaning) {

    record Column(int id, Optional<Badge> trouble) {}

    record Row(
            int index, String href, Badge health, List<Cell> cells, String start, String highWatermark, String size) {}

    /** {@code kind} is empty where the node has no replica. */
    record Cell(int node, String kind, String sign, String word, boolean preferred, String move) {}

    record Setting(String key, String value) {}

    static View of(Viewer viewer) {
        Topic topic = viewer.topic();
        ClusterImage image = viewer.image();
        ListPage<Integer> slice = ListPage.of(
                IntStream.range(0, topic.partitions().size()).boxed().toList(), viewer);
        List<Integer> nodes = slice.items().stream()
                .flatMap(index -> topic.partitions().get(index).replicas().stream())
                .distinct()
                .sorted()
                .toList();
        Map<Integer, PartitionOffsets> ranges = viewer.rangesOf(topic, slice.items());
        PartitionHealthView health = viewer.health();
        List<Row> rows = slice.items().stream()
                .map(index -> rowOf(viewer, health, index, nodes, Optional.ofNullable(ranges.get(index))))
                .toList();
        AllowedActions allowed = viewer.allowedActions();
        boolean elects = allowed.electing()
                && topic.partitions().stream().anyMatch(partition -> ElectLeaders.canReturn(image, partition));
        List<Setting> settings = viewer.seesSettingsOf(topic.name())
                ? new TreeMap<>(topic.config().overrides())
                        .entrySet().stream()
                                .map(one -> new Setting(one.getKey(), one.getValue()))
                                .toList()
                : List.of();
        return new View(
                "topic",
                topic.name(),
                "/topics",
                500,
                new TopicPage(
                        topic.name(),
                        health.of(topic).state().badge,
                        DisplayFormat.count(topic.partitions().size(), "partition") + ", with "
                                + DisplayFormat.count(topic.replicaCount(), "replica")
                                + (viewer.seesSettingsOf(topic.name())
                                        ? " of which %d must be in sync"
                                                .formatted(topic.minInSyncReplicas(
                                                        topic.partitions().get(0), viewer.image()))
                                        : ""),
                        allowed.reading(topic) ? Links.to("/records", "topic", topic.name()) : "",
                        allowed.sending(topic) ? Links.to("/send-record", "topic", topic.name()) : "",
                        elects ? Links.to("/elect-leaders", "topic", topic.name()) : "",
                        allowed.editing(topic) ? Links.to("/edit-settings", "topic", topic.name()) : "",
                        nodes.stream()
                                .map(id -> new Column(
                                        id,
                                        image.node(id)
                                                .map(health::of)
                                                .filter(state -> !state.tone().equals("good"))))
                                .toList(),
                        rows,
                        slice,
                        settings,
                        !settings.isEmpty(),
                        viewer.seesSettingsOf(topic.name()) ? viewer.cleaningOf(topic.config()) : ""));
    }

    private static Row rowOf(
            Viewer viewer,
            PartitionHealthView health,
            int index,
            List<Integer> nodes,
            Optional<PartitionOffsets> range) {
        Topic topic = viewer.topic();
        PartitionMetadata partition = topic.partitions().get(index);
        PartitionHealthView.State state = health.of(topic, partition);
        return new Row(
                index,
                viewer.allowedActions().reading(topic)
                        ? Links.to("/records", "topic", topic.name(), "partition", index)
                        : "",
                state.badge,
                nodes.stream()
                        .map(node -> cellOf(health, partition, state, node))
                        .toList(),
                range.map(known -> DisplayFormat.number(known.getStartOffset())).orElse(DisplayFormat.UNKNOWN),
                range.map(known -> DisplayFormat.number(known.getHighWatermark()))
                        .orElse(DisplayFormat.UNKNOWN),
                range.map(known -> DisplayFormat.bytes(known.getSizeBytes())).orElse(DisplayFormat.UNKNOWN));
    }

    private static Cell cellOf(
            PartitionHealthView health, PartitionMetadata partition, PartitionHealthView.State state, int node) {
        ClusterImage image = health.image();
        boolean preferred = partition.preferred() == node;
        String move = partition.adding().contains(node)
                ? "moving in"
                : partition.removing().contains(node) ? "moving out" : "";
        if (!partition.replicas().contains(node)) {
            return new Cell(node, "", "", "", false, "");
        } else if (health.silent().contains(node)) {
            return new Cell(node, "down", "✕", "Not answering", preferred, move);
        } else if (partition.leader() == node && state != PartitionHealthView.State.LEADERLESS) {
            return new Cell(node, "leader", "◆", "Leader", preferred, move);
        } else if (PartitionHealth.inSync(image, partition).contains(node)) {
            return new Cell(node, "in-sync", "✓", "In sync", preferred, move);
        }
        return image.isLive(node)
                ? new Cell(node, "behind", "▲", "Out of sync", preferred, move)
                : new Cell(node, "down", "✕", "Down", preferred, move);
    }
}
