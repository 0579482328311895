package io.tideline.broker.metrics;

import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.tideline.broker.access.Rights;
import io.tideline.broker.group.GroupStanding;
import io.tideline.broker.partition.Partitions;
import io.tideline.metadata.access.Operation;
import io.tideline.metadata.access.ResourceType;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The series of each group that this node coordinates. */
final class GroupSeries {
    private record Row(Labels labels, long offset, Optional<Lags.Lag> lag) {}

    private static final Family<GroupStanding> MEMBERS =
            new Family<>("tideline_group_members", "Members of the group", GroupStanding::members);

    private static final List<Family<Row>> FAMILIES = List.of(
            new Family<>("tideline_group_committed_offset", "Where the group goes on in the partition", Row::offset),
            new Family<>(
                    "tideline_group_lag_records",
                    "Offsets between there and the high watermark",
                    row -> row.lag.map(lag -> (double) lag.records()).orElse(Double.NaN)),
            new Family<>(
                    "tideline_group_lag_seconds",
                    "The age of the first record that the group has not read",
                    row -> row.lag.map(Lags.Lag::seconds).orElse(Double.NaN)));

    private GroupSeries() {}

    static CompletableFuture<Function<Allowance, Stream<MetricSnapshot>>> gather(
            Partitions partitions, Lags lags, Rights rights, Executor offLoop) {
        return CompletableFuture.supplyAsync(() -> partitions.groups().standings(), partitions.loop())
                .thenComposeAsync(
                        all -> {
                            List<GroupStanding> groups = all.stream()
                                    .filter(group -> rights.allows(Operation.DESCRIBE, ResourceType.GROUP, group.id()))
                                    .toList();
                            Set<Lags.Place> places = groups.stream()
                                    .flatMap(GroupSeries::placesOf)
                                    .collect(Collectors.toSet());
                            return lags.of(places)
                                    .thenApply(found ->
                                            allowance -> series(partitions.image(), groups, found, rights, allowance));
                        },
                        offLoop);
    }

    private static Stream<Lags.Place> placesOf(GroupStanding group) {
        return group.offsets().entrySet().stream().map(one -> new Lags.Place(one.getKey(), one.getValue()));
    }

    private static Stream<MetricSnapshot> series(
            ClusterImage image,
            List<GroupStanding> groups,
            Map<Lags.Place, Lags.Lag> lags,
            Rights rights,
            Allowance allowance) {
        List<GroupStanding> counted = groups.stream()
                .filter(group -> allowance.admits(1, "", group.id()))
                .toList();
        List<Row> rows = new ArrayList<>();
        for (GroupStanding group : groups) {
            placesOf(group)
                    .forEach(place -> image.topic(place.partition().topicId())
                            .map(Topic::name)
                            .filter(topic -> rights.sees(topic) && allowance.admits(FAMILIES.size(), topic, group.id()))
                            .ifPresent(topic -> rows.add(new Row(
                                    Labels.of(
                                            "group",
                                            group.id(),
                                            "topic",
                                            topic,
                                            "partition",
                                            Integer.toString(place.partition().index())),
                                    place.offset(),
                                    Optional.ofNullable(lags.get(place))))));
        }
        return Stream.concat(
                Stream.of(MEMBERS.of(counted, group -> Labels.of("group", group.id()))),
                FAMILIES.stream().map(family -> family.of(rows, Row::labels)));
    }
}
