package io.tideline.broker.metrics;

import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.tideline.broker.access.Rights;
import io.tideline.broker.health.PartitionHealth;
import io.tideline.broker.partition.PartitionServices;
import io.tideline.log.replication.Leader;
import io.tideline.log.store.ReplicaLog;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.protocol.PartitionId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The series of each replica on this node. */
final class PartitionSeries {
    /** A snapshot of state that only the shard's loop may read. */
    private record Reading(
            PartitionId id,
            boolean leads,
            long start,
            long highWatermark,
            long sizeBytes,
            long produced,
            long fetched,
            long lag) {}

    private record Row(Labels labels, Reading reading, int inSync, int replicas) {}

    private static final List<MetricFamily<Row>> FAMILIES = List.of(
            new MetricFamily<>(
                    "tideline_partition_leader",
                    "1 if this node leads the partition",
                    row -> row.reading.leads ? 1 : 0),
            new MetricFamily<>(
                    "tideline_partition_start_offset", "The first offset that is kept", row -> row.reading.start),
            new MetricFamily<>(
                    "tideline_partition_high_watermark",
                    "The offset below which records are committed",
                    row -> row.reading.highWatermark),
            new MetricFamily<>(
                    "tideline_partition_size_bytes", "The size of this node's replica", row -> row.reading.sizeBytes),
            new MetricFamily<>(
                    "tideline_partition_produced_bytes_total",
                    "Record bytes that clients wrote through this node",
                    row -> row.reading.produced),
            new MetricFamily<>(
                    "tideline_partition_fetched_bytes_total",
                    "Record bytes that clients read from this node",
                    row -> row.reading.fetched),
            new MetricFamily<>(
                    "tideline_partition_replica_lag_records",
                    "How far the hindmost follower is behind; 0 on a follower",
                    row -> row.reading.lag),
            new MetricFamily<>("tideline_partition_in_sync_replicas", "Replicas that are up and in sync", Row::inSync),
            new MetricFamily<>(
                    "tideline_partition_replicas", "Replicas that the partition is meant to have", Row::replicas));

    private PartitionSeries() {}

    static CompletableFuture<Function<ScrapeBudget, Stream<MetricSnapshot>>> gather(
            PartitionServices partitions, Rights rights) {
        return CompletableFuture.supplyAsync(
                () -> {
                    ClusterImage image = partitions.metadata().image();
                    List<Reading> readings = partitions.store().logs().stream()
                            .map(log -> read(
                                    log, partitions.replicas().leader(log.name().partition())))
                            .toList();
                    return budget -> series(image, readings, rights, budget);
                },
                partitions.loop());
    }

    private static Reading read(ReplicaLog log, @Nullable Leader leader) {
        return new Reading(
                log.name().partition(),
                leader != null,
                log.state().startOffset(),
                log.state().highWatermark(),
                log.sizeBytes(),
                log.traffic().producedBytes(),
                log.traffic().fetchedBytes(),
                leader == null ? 0 : leader.followerLag());
    }

    private static Stream<MetricSnapshot> series(
            ClusterImage image, List<Reading> readings, Rights rights, ScrapeBudget budget) {
        List<Row> rows = new ArrayList<>();
        for (Reading reading : readings) {
            image.partition(reading.id).ifPresent(partition -> {
                String topic = image.topic(reading.id.topicId()).orElseThrow().name();
                if (rights.sees(topic) && budget.admits(FAMILIES.size(), topic, "")) {
                    rows.add(new Row(
                            Labels.of("topic", topic, "partition", Integer.toString(reading.id.index())),
                            reading,
                            PartitionHealth.inSync(image, partition).size(),
                            partition.origin().size()));
                }
            });
        }
        return FAMILIES.stream().map(family -> family.of(rows, Row::labels));
    }
}
