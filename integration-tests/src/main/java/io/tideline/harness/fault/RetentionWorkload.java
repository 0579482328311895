package io.tideline.harness.fault;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.history.BackgroundLoop;
import io.tideline.harness.history.Numbered;
import io.tideline.harness.history.TopicReader;
import io.tideline.history.Entry;
import io.tideline.history.Partition;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.kafka.clients.producer.RecordMetadata;

/** A topic that keeps records for a few seconds, and a watch on its start, which must pass none that is younger. */
final class RetentionWorkload implements Workload {
    private static final long RETENTION_MILLIS = 4000;

    private final Cluster cluster;
    private final CleanedTopic topic;
    private final PatientAdmin admin;
    private final BackgroundLoop watch;

    /** For each start that a partition was seen to have, when that was first. */
    private final Map<Integer, NavigableMap<Long, Long>> seenMillis = new ConcurrentHashMap<>();

    RetentionWorkload(Cluster cluster, String name) {
        this.cluster = cluster;
        topic = new CleanedTopic(cluster, name, Map.of("retention.ms", RETENTION_MILLIS));
        admin = new PatientAdmin(cluster);
        watch = new BackgroundLoop(
                "retention-watch",
                Duration.ofMillis(200),
                () -> topic.partitions().forEach(this::seeStart));
    }

    @Override
    public String topic() {
        return topic.name();
    }

    @Override
    public void audit() {
        watch.requireNoFailure();
        topic.judge(() -> {
            List<Entry<Numbered>> entries = TopicReader.remainingEntries(cluster.bootstrapServers(), topic());
            topic.partitions()
                    .forEach(partition -> waitFor("the start of " + partition).until(() -> seeStart(partition)));
            return entries;
        });
        topic.writer().acknowledgements().forEach(this::requireKeptLongEnough);
    }

    @Override
    public String finish() {
        waitFor("retention to remove records from every partition of " + topic())
                .failFast(watch::requireNoFailure)
                .until(() -> topic.partitions().stream().allMatch(partition -> highestStart(partition) > 0));
        audit();
        watch.close();
        topic.delete();
        return topic.partitions().stream().mapToLong(this::highestStart).sum() + " records expired";
    }

    @Override
    public void close() {
        try (admin;
                topic) {
            watch.close();
        }
    }

    private boolean seeStart(Partition partition) {
        OptionalLong start = admin.logStart(partition);
        start.ifPresent(offset -> {
            topic.writer().history().mayBeTrimmed(partition, offset);
            startsOf(partition.index()).putIfAbsent(offset, System.currentTimeMillis());
        });
        return start.isPresent();
    }

    /** The nodes and the producer that stamped the record share this machine's clock. */
    private void requireKeptLongEnough(RecordMetadata record) {
        for (long goneMillis :
                startsOf(record.partition()).tailMap(record.offset(), false).values()) {
            if (goneMillis - record.timestamp() < RETENTION_MILLIS) {
                throw new AssertionError("Record %s was gone at an age of %d ms, though retention.ms is %d"
                        .formatted(record, goneMillis - record.timestamp(), RETENTION_MILLIS));
            }
        }
    }

    private long highestStart(Partition partition) {
        NavigableMap<Long, Long> starts = startsOf(partition.index());
        return starts.isEmpty() ? 0 : starts.lastKey();
    }

    private NavigableMap<Long, Long> startsOf(int partition) {
        return seenMillis.computeIfAbsent(partition, unused -> new ConcurrentSkipListMap<>());
    }
}
