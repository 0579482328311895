package io.tideline.harness.fault;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.history.Numbered;
import io.tideline.harness.history.TopicReader;
import io.tideline.harness.history.Update;
import io.tideline.history.Entry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** A compacted topic whose keys are overwritten and deleted, and whose tombstones soon go too. */
final class CompactionWorkload implements Workload {
    /** A reading that took longer could meet a value, and miss the tombstone after it. */
    private static final int TOMBSTONE_MILLIS = 3000;

    private final Cluster cluster;
    private final CleanedTopic topic;
    private long valuesRemoved;
    private long keysPurged;

    CompactionWorkload(Cluster cluster, String name) {
        this.cluster = cluster;
        topic = new CleanedTopic(
                cluster,
                name,
                Map.of(
                        "cleanup.policy",
                        "compact",
                        "delete.retention.ms",
                        TOMBSTONE_MILLIS,
                        "min.cleanable.dirty.ratio",
                        0.01));
    }

    @Override
    public String topic() {
        return topic.name();
    }

    @Override
    public void audit() {
        topic.judge(() -> {
            List<Entry<Numbered>> entries = TopicReader.entries(cluster.bootstrapServers(), topic());
            count(entries);
            return entries;
        });
    }

    @Override
    public String finish() {
        waitFor("compaction to remove values and the last tombstones of keys from " + topic())
                .pollInterval(Duration.ofMillis(500))
                .until(() -> {
                    audit();
                    return valuesRemoved > 0 && keysPurged > 0;
                });
        topic.delete();
        return "%d values compacted away, %d keys purged with their tombstones".formatted(valuesRemoved, keysPurged);
    }

    @Override
    public void close() {
        topic.close();
    }

    /** A tombstone also goes when its key is written again, so only a key with no record left shows a purge. */
    private void count(List<Entry<Numbered>> entries) {

        List<Long> written = LongStream.range(0, topic.writer().sent()).boxed().toList();
        List<Long> present =
                entries.stream().map(entry -> entry.value().sequence()).toList();
        valuesRemoved = values(written) - values(present);
        keysPurged = keys(written) - keys(present);
    }

    private static long values(List<Long> sequences) {
        return sequences.stream()
                .filter(sequence -> !Update.of(sequence).isTombstone())
                .count();
    }

    /** Each partition has keys of its own. */
    private static long keys(List<Long> sequences) {
        return sequences.stream()
                .map(sequence -> List.of(
                        sequence % CleanedTopic.PARTITIONS, Update.of(sequence).key()))
                .distinct()
                .count();
    }
}
