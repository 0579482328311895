package io.tideline.broker.metrics;

import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.tideline.broker.access.Rights;
import io.tideline.broker.group.GroupStanding;
import io.tideline.broker.partition.PartitionServices;
import io.tideline.metadata.access.Operation;
import io.tideline.metadata.access.ResourceType;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.Topic;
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

    private static final Family<GroupStanding> MEMBERS =
            new Family<>("tideline_group_members", "Members of the group", GroupStanding::members);

    private static final List<Family<Row>> FAMILIES = List.of(
            new Family<>(
                    "tideline_group_committed_offset",
                    "Where the group goes on in the partition",
                    row -> row.committed.isPresent() ? (double) row.committed.getAsLong() : Double.NaN),
            new Family<>(
                    "tideline_group_lag_records",
                    "Offsets from there, or from the oldest record if it has no offset, to the high watermark",
                    row -> row.lag.map(lag -> (double) lag.offsets()).orElse(Double.NaN)),
            new Family<>(
                    "tideline_group_lag_seconds",
                    "The age of the first record that the group has not read",
                    row -> row.lag.map(Lags.Lag::seconds).orElse(Double.NaN)));

    private GroupSeries() {}

    static CompletableFuture<Function<Allowance, Stream<MetricSnapshot>>> gather(
            PartitionServices partitions, Lags lags, Rights rights, Executor offLoop) {
        return CompletableFuture.supplyAsync(() -> partitions.groups().standings(), partitions.loop())
                .thenComposeAsync(
                        all -> {
                            List<GroupStanding> groups = all.stream()
                                    .filter(group -> rights.allows(Operation.DESCRIBE, ResourceType.GROUP, group.id()))
                                    .toList();
                            ClusterImage image = partitions.metadata().image();
                            Map<String, GroupLag> byGroup = groups.stream()
                                    .collect(Collectors.toMap(
                                            GroupStanding::id,
                                            group -> GroupLag.of(
                                                    image,
                                                    group.offsets(),
                                                    group.assignedTopics(image),
                                                    rights::sees)));
                            return lags.of(GroupLag.placesOf(byGroup.values()))
                                    .thenApply(found -> allowance -> series(groups, byGroup, found, allowance));
                        },
                        offLoop);
    }

    private static Stream<MetricSnapshot> series(
            List<GroupStanding> groups,
            Map<String, GroupLag> byGroup,
            Map<Lags.Place, Lags.Lag> lags,
            Allowance allowance) {
        List<GroupStanding> counted = groups.stream()
                .filter(group -> allowance.admits(1, "", group.id()))
                .toList();
        List<Row> rows = new ArrayList<>();
        byGroup.forEach((id, group) -> {
            for (Topic topic : group.topics()) {
                if (allowance.admits(FAMILIES.size() * topic.partitions().size(), topic.name(), id)) {
                    group.placesIn(topic)
                            .forEach(place -> rows.add(new Row(
                                    Labels.of(
                                            "group",
                                            id,
                                            "topic",
                                            topic.name(),
                                            "partition",
                                            Integer.toString(place.partition().index())),
                                    place.committed(),
                                    Optional.ofNullable(lags.get(place)))));
                }
            }
        });
        return Stream.concat(
                Stream.of(MEMBERS.of(counted, group -> Labels.of("group", group.id()))),
                FAMILIES.stream().map(family -> family.of(rows, Row::labels)));
    }
}
