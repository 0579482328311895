package io.tideline.harness.fault;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.history.BackgroundLoop;
import io.tideline.harness.history.TopicReader;
import io.tideline.history.Partition;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLongArray;

/** A topic whose older records are deleted twice a second with DeleteRecords. */
final class DeletionWorkload implements Workload {
    private static final int RECORDS_KEPT = 45;

    private final Cluster cluster;
    private final CleanedTopic topic;
    private final PatientAdmin admin;
    private final AtomicLongArray goneBelow = new AtomicLongArray(CleanedTopic.PARTITIONS);
    private final BackgroundLoop deleter;

    DeletionWorkload(Cluster cluster, String name) {
        this.cluster = cluster;
        topic = new CleanedTopic(cluster, name, Map.of());
        admin = new PatientAdmin(cluster);
        deleter = new BackgroundLoop(
                "deleter", Duration.ofMillis(500), () -> topic.partitions().forEach(this::deleteOlder));
    }

    @Override
    public String topic() {
        return topic.name();
    }

    /** A deletion that was acknowledged during the reading would make what had been read look revived. */
    @Override
    public synchronized void audit() {
        deleter.requireNoFailure();
        topic.judge(() -> TopicReader.remainingEntries(cluster.bootstrapServers(), topic()));
    }

    @Override
    public String finish() {
        waitFor("records to be deleted from every partition of " + topic())
                .failFast(deleter::requireNoFailure)
                .until(() -> topic.partitions().stream().allMatch(partition -> goneBelow.get(partition.index()) > 0));
        deleter.close();
        audit();
        topic.delete();
        return topic.partitions().stream()
                        .mapToLong(partition -> goneBelow.get(partition.index()))
                        .sum() + " records deleted";
    }

    @Override
    public void close() {
        try (admin;
                topic) {
            deleter.close();
        }
    }

    private synchronized void deleteOlder(Partition partition) {
        // Asked first, since the next deletion would hide it if a new leader had forgotten the last.
        OptionalLong start = admin.logStart(partition);
        long gone = goneBelow.get(partition.index());
        if (start.isPresent() && start.getAsLong() < gone) {
            throw new AssertionError(
                    "Partition %s starts at offset %d, though the deletion of all below %d was acknowledged"
                            .formatted(partition, start.getAsLong(), gone));
        }
        long endExclusive = topic.writer().acknowledgements().stream()
                        .filter(record -> record.partition() == partition.index())
                        .count()
                - RECORDS_KEPT;
        if (start.isPresent() && endExclusive > gone) {
            topic.writer().history().mayBeTrimmed(partition, endExclusive);
            if (admin.deleteRecords(partition, endExclusive)) {
                topic.writer().history().trimmed(partition, endExclusive);
                goneBelow.set(partition.index(), endExclusive);
            }
        }
    }
}
