package io.tideline.broker.metrics;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.tideline.broker.access.Rights;
import io.tideline.broker.health.PartitionCounts;
import io.tideline.broker.partition.PartitionServices;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.upgrade.UpgradeStatus;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes metrics in Prometheus's text format. It costs nothing until the first scrape. Safe for any thread. */
public final class Scraper implements AutoCloseable {
    public static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

    /** A stuck loop must not block a scrape, since that is when the other meters are needed most. */
    private static final long TIMEOUT_MILLIS = 3_000;

    private static final List<MetricFamily<PartitionCounts>> PARTITION_COUNTS = List.of(
            new MetricFamily<>("tideline_cluster_partitions", "Partitions in the cluster", PartitionCounts::partitions),
            new MetricFamily<>(
                    "tideline_cluster_leaderless_partitions",
                    "Partitions that nobody leads",
                    PartitionCounts::leaderless),
            new MetricFamily<>(
                    "tideline_cluster_below_minimum_partitions",
                    "Partitions with too few replicas in sync to take writes",
                    PartitionCounts::belowMinimum),
            new MetricFamily<>(
                    "tideline_cluster_under_replicated_partitions",
                    "Partitions with a replica that is down or out of sync",
                    PartitionCounts::underReplicated),
            new MetricFamily<>(
                    "tideline_cluster_unpreferred_leader_partitions",
                    "Partitions led by another than their preferred leader",
                    PartitionCounts::notPreferred),
            new MetricFamily<>(
                    "tideline_cluster_moving_partitions",
                    "Partitions whose replicas are being moved",
                    PartitionCounts::moving));

    private static final MetricFamily<UpgradeStatus> VERSION = new MetricFamily<>(
            "tideline_cluster_version",
            "The cluster version that is finalized",
            upgrade -> upgrade.version().level());
    private static final MetricFamily<UpgradeStatus> UPGRADE_PENDING = new MetricFamily<>(
            "tideline_cluster_upgrade_pending",
            "1 while this node's release supports a later cluster version",
            upgrade -> upgrade.isPending() ? 1 : 0);
    private static final MetricFamily<UpgradeStatus.Node> RELEASE = new MetricFamily<>(
            "tideline_cluster_node_release", "1 for each node, with the release that it runs or last ran", node -> 1);

    private static final MetricFamily<ScrapeBudget> OMITTED = new MetricFamily<>(
            "tideline_scrape_omitted_series",
            "Series of partitions and groups for which this scrape had no room",
            ScrapeBudget::omittedSeries);

    private final PrometheusMeterRegistry meters;
    private final File dataFolder;
    private @Nullable JvmGcMetrics collections;

    public Scraper(PrometheusMeterRegistry meters, Path dataFolder) {
        this.meters = meters;
        this.dataFolder = dataFolder.toFile();
    }

    /** The series of this node alone, which name no topic and no group. */
    public Stream<MetricSnapshot> ofNode() {
        bindMachine();
        return meters.getPrometheusRegistry().scrape().stream();
    }

    /** The series about the whole cluster, which name no topic and no group. */
    public static Stream<MetricSnapshot> ofCluster(ClusterImage image, UpgradeStatus upgrade) {
        List<PartitionCounts> counts = List.of(PartitionCounts.of(image, image.topics()));
        return Stream.concat(
                PARTITION_COUNTS.stream().map(family -> family.of(counts, any -> Labels.EMPTY)),
                Stream.of(
                        VERSION.of(List.of(upgrade), any -> Labels.EMPTY),
                        UPGRADE_PENDING.of(List.of(upgrade), any -> Labels.EMPTY),
                        RELEASE.of(
                                upgrade.nodes(),
                                node -> Labels.of(
                                        "node",
                                        Integer.toString(node.id()),
                                        "release",
                                        node.releaseName().orElse("unknown")))));
    }

    /** The series of the topics and groups that a caller may describe. Blocks. */
    public static Stream<MetricSnapshot> named(
            PartitionServices partitions, Lags lags, Rights rights, Executor offLoop) {
        ScrapeBudget budget = new ScrapeBudget();
        List<MetricSnapshot> series = Stream.of(
                        PartitionSeries.gather(partitions, rights),
                        GroupSeries.gather(partitions, lags, rights, offLoop))
                .map(gathering ->
                        gathering.completeOnTimeout(any -> Stream.empty(), TIMEOUT_MILLIS, TimeUnit.MILLISECONDS))
                .toList()
                .stream()
                .flatMap(gathering -> gathering.join().apply(budget))
                .toList();
        return Stream.concat(series.stream(), Stream.of(OMITTED.of(List.of(budget), any -> Labels.EMPTY)));
    }

    public static byte[] write(Stream<MetricSnapshot> series) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try {
            PrometheusTextFormatWriter.create().write(text, new MetricSnapshots(series.toList()));
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return text.toByteArray();
    }

    @Override
    public synchronized void close() {
        if (collections != null) {
            collections.close();
        }
    }

    private synchronized void bindMachine() {
        if (collections == null) {
            collections = new JvmGcMetrics();
            Stream.of(
                            collections,
                            new JvmMemoryMetrics(),
                            new JvmThreadMetrics(),
                            new ProcessorMetrics(),
                            new FileDescriptorMetrics(),
                            new UptimeMetrics())
                    .forEach(binder -> binder.bindTo(meters));
            Gauge.builder("tideline.disk.free", dataFolder::getUsableSpace)
                    .description("Free space where the data folder is")
                    .baseUnit("bytes")
                    .register(meters);
            Gauge.builder("tideline.disk.size", dataFolder::getTotalSpace)
                    .description("The size of that file system")
                    .baseUnit("bytes")
                    .register(meters);
        }
    }
}
