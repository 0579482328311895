package io.tideline.broker.metrics;

import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.tideline.broker.access.Rights;
import io.tideline.broker.partition.PartitionServices;
import io.tideline.coordinator.group.GroupSnapshot;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The series of each group that this node coordinates. */
final class GroupSeries {
    private record Row(Labels labels, OptionalLong committed, Optional<Lags.Lag> lag) {}

    private static final MetricFamily<GroupSnapshot> MEMBERS =
            new MetricFamily<>("tideline_group_members", "Members of the group", GroupSnapshot::members);

    private static final List<MetricFamily<Row>> FAMILIES = List.of(
            new MetricFamily<>(
                    "tideline_group_committed_offset",
                    "Where the group goes on in the partition",
                    row -> row.committed.isPresent() ? (double) row.committed.getAsLong() : Double.NaN),
            new MetricFamily<>(
                    "tideline_group_lag_records",
                    "Offsets from there, or from the oldest record if it has no offset, to the high watermark",
                    row -> row.lag.map(lag -> (double) lag.offsets()).orElse(Double.NaN)),
            new MetricFamily<>(
                    "tideline_group_lag_seconds",
                    "The age of the first record that the group has not read",
                    row -> row.lag.map(Lags.Lag::seconds).orElse(Double.NaN)));

    private GroupSeries() {}

    static CompletableFuture<Function<ScrapeBudget, Stream<MetricSnapshot>>> gather(
            PartitionServices partitions, Lags lags, Rights rights, Executor offLoop) {
        return CompletableFuture.supplyAsync(() -> partitions.groups().snapshots(), partitions.loop())
                .thenComposeAsync(
                        all -> {
                            List<GroupSnapshot> groups = all.stream()
                                    .filter(group ->
                                            rights.allows(AclOperation.DESCRIBE, ResourceType.GROUP, group.id()))
                                    .toList();
                            ClusterImage image = partitions.metadata().image();
                            Map<String, GroupLag> byGroup = groups.stream()
                                    .collect(Collectors.toMap(
                                            GroupSnapshot::id,
                                            group -> GroupLag.of(
                                                    image,
                                                    group.offsets(),
                                                    group.assignedTopics(image),
                                                    rights::sees)));
                            return lags.of(GroupLag.positionsOf(byGroup.values()))
                                    .thenApply(found -> budget -> series(groups, byGroup, found, budget));
                        },
                        offLoop);
    }

    private static Stream<MetricSnapshot> series(
            List<GroupSnapshot> groups,
            Map<String, GroupLag> byGroup,
            Map<Lags.Position, Lags.Lag> lags,
            ScrapeBudget budget) {
        List<GroupSnapshot> counted = groups.stream()
                .filter(group -> budget.admits(1, "", group.id()))
                .toList();
        List<Row> rows = new ArrayList<>();
        byGroup.forEach((id, group) -> {
            for (Topic topic : group.topics()) {
                if (budget.admits(FAMILIES.size() * topic.partitions().size(), topic.name(), id)) {
                    group.positionsIn(topic)
                            .forEach(position -> rows.add(new Row(
                                    Labels.of(
                                            "group",
                                            id,
                                            "topic",
                                            topic.name(),
                                            "partition",
                                            Integer.toString(
                                                    position.partition().index())),
                                    position.committed(),
                                    Optional.ofNullable(lags.get(position)))));
                }
            }
        });
        return Stream.concat(
                Stream.of(MEMBERS.of(counted, group -> Labels.of("group", group.id()))),
                FAMILIES.stream().map(family -> family.of(rows, Row::labels)));
    }
}
