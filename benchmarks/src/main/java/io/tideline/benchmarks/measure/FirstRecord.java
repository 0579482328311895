package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.history.RecordingWriter;
import io.tideline.harness.process.Wait;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** How long the only member of a new group waits for its first record. */
public final class FirstRecord implements ClusterMeasure {
    private static final Row LATER = Row.median("First record of a lone consumer, s", 2, new RowTarget.Within(1));
    private static final Row FIRST = Row.median("The same in the cluster's first group, s", 2, new RowTarget.Within(1));

    private static final String TOPIC = "first-record";
    private static final int LATER_GROUPS = 5;

    @Override
    public List<Row> rows() {
        return List.of(LATER, FIRST);
    }

    @Override
    public String method() {
        return ("First record: from a consumer's first poll until one returns a record, in a new group, on a topic that has "
                        + "records. The consumer is at its defaults but for `auto.offset.reset=earliest`, in a JVM that has read "
                        + "the topic without a group. The cluster's first group also waits for the offsets topic to be created, "
                        + "and has a row of its own. The other row is of the %d groups after it.")
                .formatted(LATER_GROUPS);
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        prepare(cluster);
        return IntStream.rangeClosed(0, LATER_GROUPS)
                .mapToObj(group -> (group == 0 ? FIRST : LATER).sample(secondsToFirstRecord(cluster, "lone-" + group)))
                .toList();
    }

    /** Has one group come and go, so that the next is not the cluster's first. */
    static void runFirstGroup(Cluster cluster) {
        prepare(cluster);
        secondsToFirstRecord(cluster, "first");
    }

    private static void prepare(Cluster cluster) {
        Measure.createTopic(cluster, TOPIC);
        try (RecordingWriter writer = new RecordingWriter(cluster.bootstrapServers(), TOPIC)) {
            writer.write(PARTITIONS);
            // Also loads most of the consumer's classes, for which the first system to run would otherwise pay.
            writer.readBack().assertIntact();
        }
    }

    private static double secondsToFirstRecord(Cluster cluster, String group) {
        Map<String, Object> config = Map.of(
                ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG,
                cluster.bootstrapServers(),
                ConsumerConfig.GROUP_ID_CONFIG,
                group,
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                "earliest");
        try (Consumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.subscribe(List.of(TOPIC));
            long startNanos = System.nanoTime();
            if (consumer.poll(Wait.LIMIT).isEmpty()) {
                throw new IllegalStateException("Group " + group + " got no record in " + Wait.LIMIT);
            }
            return (System.nanoTime() - startNanos) / 1e9;
        }
    }
}
