package io.tideline.integration.clients.cleaning;

import static io.tideline.harness.process.Wait.waitFor;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tideline.harness.cluster.Cluster;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.RawTransaction;
import io.tideline.integration.fixture.TidelineOnly;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CompactionIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    private static final long T = System.currentTimeMillis() - 60_000;
    private static final String AN_HOUR_MS = "3600000";

    @Test
    void newestValuesKeepTheirOffsetsTimesHeadersAndCodec(Cluster cluster) {
        // All are written first, so that they wait for the cleaner together.
        Map<CompressionType, CompactedLog> logs = Stream.of(CompressionType.values())
                .collect(toMap(codec -> codec, codec -> writeTwoBatches(cluster, codec)));

        assertThat(logs).allSatisfy((codec, log) -> {
            log.awaitOffsets(1L, 4L, 5L);

            assertThat(log.read(cluster))
                    .extracting(
                            ConsumerRecord::offset,
                            ConsumerRecord::key,
                            ConsumerRecord::value,
                            ConsumerRecord::timestamp,
                            ConsumerRecord::headers)
                    .containsExactly(
                            tuple(1L, "b", "value 1", T + 1, headers(1)),
                            tuple(4L, "c", "value 4", T + 4, headers(4)),
                            tuple(5L, "a", "value 5", T + 5, headers(5)));
            assertThat(log.batches().get(0).compressionType()).isEqualTo(codec);
            assertThat(log.partition().listOffset(T + 2).offset()).isEqualTo(4);
            assertThat(log.partition().startOffset()).isZero();
        });
    }

    @Test
    void tombstoneRemovesItsKeyAndGoesAfterDeleteRetention(Cluster cluster) {
        CompactedLog patient = CompactedLog.create(cluster, "delete.retention.ms", AN_HOUR_MS);
        CompactedLog hasty = CompactedLog.create(cluster, "delete.retention.ms", "100");
        for (CompactedLog log : List.of(patient, hasty)) {
            log.append("gone=1", "kept=1");
            log.append("gone", "last=1");
        }

        patient.awaitOffsets(1L, 2L, 3L);
        hasty.awaitOffsets(1L, 3L);

        // Nor does a second cleaning take the tombstone before its time.
        long next = patient.partition().endOffset();
        patient.append("last=2");
        patient.awaitOffsets(1L, 2L, next);
        assertThat(patient.read(cluster))
                .extracting(ConsumerRecord::key, ConsumerRecord::value)
                .containsExactly(tuple("kept", "1"), tuple("gone", null), tuple("last", "2"));
    }

    @Test
    void recordsYoungerThanTheMinimumLagAreLeftAlone(Cluster cluster) {
        CompactedLog lagging = CompactedLog.create(cluster, "min.compaction.lag.ms", AN_HOUR_MS);
        CompactedLog prompt = CompactedLog.create(cluster);
        lagging.append("a=1", "a=2");
        prompt.append("a=1", "a=2");

        prompt.awaitOffsets(1L);
        // A second round, by the end of which the cleaner has had its chance at the other log.
        long next = prompt.partition().endOffset();
        lagging.append("a=3");
        prompt.append("a=3");
        prompt.awaitOffsets(next);

        assertThat(lagging.offsets()).containsExactly(0L, 1L, 2L);
    }

    @Test
    @TidelineOnly("The fillers that Kafka needs would shift these offsets")
    void onlyACommittedValueSupersedesAnother(Cluster cluster) {
        CompactedLog log = CompactedLog.create(cluster);
        RawTransaction aborted = RawTransaction.start(cluster, true);
        RawTransaction open = RawTransaction.start(cluster, true);
        log.append("a=kept", "b=kept", "c=old");
        aborted.append(log.partition(), 0, "a", "aborted");
        aborted.end(false);
        waitFor("the marker").until(() -> log.partition().endOffset() == 5);
        log.append("c=new");
        log.awaitOffsets(0L, 1L, 5L);
        open.append(log.partition(), 0, "b", "committed");
        log.append("c=newer");

        assertThat(log.read(cluster)).extracting(ConsumerRecord::value).containsExactly("kept", "kept", "new");
        open.end(true);
        log.awaitOffsets(0L, 6L, 7L);
        assertThat(log.read(cluster)).extracting(ConsumerRecord::value).containsExactly("kept", "committed", "newer");
    }

    private static CompactedLog writeTwoBatches(Cluster cluster, CompressionType codec) {
        CompactedLog log = CompactedLog.create(cluster);
        Compression compression = Compression.of(codec).build();
        log.partition().append(MemoryRecords.withRecords(compression, record(0, "a"), record(1, "b"), record(2, "c")));
        log.partition().append(MemoryRecords.withRecords(compression, record(3, "a"), record(4, "c"), record(5, "a")));
        return log;
    }

    private static SimpleRecord record(int offset, String key) {
        return new SimpleRecord(
                T + offset,
                key.getBytes(UTF_8),
                ("value " + offset).getBytes(UTF_8),
                headers(offset).toArray());
    }

    private static RecordHeaders headers(int offset) {
        return new RecordHeaders(
                List.<Header>of(new RecordHeader("trace", new byte[] {(byte) offset}), new RecordHeader("flag", null)));
    }
}
