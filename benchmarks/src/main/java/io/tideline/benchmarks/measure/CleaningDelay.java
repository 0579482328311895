package io.tideline.benchmarks.measure;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.history.TopicReader;
import io.tideline.harness.wire.Requests;
import java.io.File;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.serialization.StringSerializer;

/** How long nodes at their defaults leave a segment that is due for deletion or compaction. */
public final class CleaningDelay implements ClusterMeasure {
    private static final Row DELETION = Row.worst("From due to deleted, worst, s", 1, new RowTarget.Within(30));
    private static final Row COMPACTION = Row.worst("From due to compacted, worst, s", 1, new RowTarget.Within(30));

    private static final int DUE_AFTER_MILLIS = 5000;
    private static final Duration LIMIT = Duration.ofMinutes(5);

    @Override
    public List<Row> rows() {
        return List.of(DELETION, COMPACTION);
    }

    @Override
    public String method() {
        return ("Cleaning delay: each partition of a topic gets two records of one key, and then no more. With `segment.ms=%1$d` "
                        + "and either `retention.ms=%1$d` or `cleanup.policy=compact`, its segment is due that long after their "
                        + "timestamp. Deletion is done when a reader finds no record and no node has a segment with data, and "
                        + "compaction when a reader finds the newer records alone. Kafka is left out, as it looks for expired "
                        + "segments every five minutes and compacts no quiet partition's last segment.")
                .formatted(DUE_AFTER_MILLIS);
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender == Contender.TIDELINE;
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        String servers = cluster.bootstrapServers();
        long expiresMillis = write(cluster, "expiring", "retention.ms", Integer.toString(DUE_AFTER_MILLIS));
        double deletion = secondsFrom(
                expiresMillis,
                "deletion",
                () -> TopicReader.remainingEntries(servers, "expiring").isEmpty()
                        && cluster.nodes().stream()
                                .noneMatch(node -> hasSegment(node.layout()
                                        .disk()
                                        .resolve("topics/expiring")
                                        .toFile())));

        long rollsMillis = write(cluster, "compacted", "cleanup.policy", "compact");
        double compaction = secondsFrom(
                rollsMillis,
                "compaction",
                () -> TopicReader.lines(servers, "compacted").equals(Collections.nCopies(PARTITIONS, "newer")));
        return List.of(DELETION.sample(deletion), COMPACTION.sample(compaction));
    }

    /** Returns when the segments are due. */
    private static long write(Cluster cluster, String name, String setting, String value) {
        CreatableTopic topic = Requests.withConfig(Requests.topic(name, PARTITIONS, NODES), setting, value);
        cluster.topics().create(Requests.withConfig(topic, "segment.ms", Integer.toString(DUE_AFTER_MILLIS)));
        cluster.topics().awaitFullIsr(name);
        Map<String, Object> config = Map.of(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, cluster.bootstrapServers());
        long stampMillis;
        try (Producer<String, String> producer =
                new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
            stampMillis = System.currentTimeMillis();
            for (int partition = 0; partition < PARTITIONS; partition++) {
                producer.send(new ProducerRecord<>(name, partition, stampMillis, "key", "older"));
                producer.send(new ProducerRecord<>(name, partition, stampMillis, "key", "newer"));
            }
        }
        int found = TopicReader.lines(cluster.bootstrapServers(), name).size();
        if (found != 2 * PARTITIONS) {
            throw new IllegalStateException(
                    "Topic " + name + " has " + found + " records, and not the " + 2 * PARTITIONS + " just written");
        }
        return stampMillis + DUE_AFTER_MILLIS;
    }

    private static double secondsFrom(long dueMillis, String what, Callable<Boolean> isDone) {
        waitFor(what).atMost(LIMIT).pollInterval(Duration.ofMillis(250)).until(isDone);
        return (System.currentTimeMillis() - dueMillis) / 1e3;
    }

    /** Unlike a walk of paths, this takes no offence at a file that goes meanwhile. */
    private static boolean hasSegment(File file) {
        File[] children = file.listFiles();
        return children == null
                ? file.getName().endsWith(".log") && file.length() > 0
                : Arrays.stream(children).anyMatch(CleaningDelay::hasSegment);
    }
}
