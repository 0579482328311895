package io.tideline.integration.clients.cleaning;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.Batches.batchAt;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.Members;
import io.tideline.integration.fixture.Members.Member;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.TextRecords;
import io.tideline.integration.fixture.TidelineOnly;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RetentionIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    private static final int SEGMENT_BYTES = 1 << 20;
    private static final long HOUR_MS = Duration.ofHours(1).toMillis();

    /** Two do not fit in a segment. */
    private static final byte[] LARGE = new byte[SEGMENT_BYTES * 2 / 3];

    @Test
    void busyPartitionLosesOnlyRecordsThatAreOlderThanTheRetention(Cluster cluster) {
        long retentionMs = 2000;
        RawPartition partition =
                RawPartition.create(cluster, Map.of("retention.ms", "" + retentionMs, "segment.ms", "100"));
        List<Long> times = new ArrayList<>();

        long start = waitFor("the first segment to go")
                .until(
                        () -> {
                            long now = System.currentTimeMillis();
                            times.add(now);
                            partition.append(batchAt(Compression.NONE, now));
                            return partition.startOffset();
                        },
                        offset -> offset > 0);

        assertThat(times.get((int) start - 1)).isLessThanOrEqualTo(System.currentTimeMillis() - retentionMs);
        assertThatError(partition.fetch(start - 1).errorCode()).isEqualTo(Errors.OFFSET_OUT_OF_RANGE);
        assertThat(partition.listOffset(0).offset()).isGreaterThanOrEqualTo(start);
    }

    @Test
    void oldestSegmentsGoAsLongAsTheRestFillTheSizeLimit(Cluster cluster) {
        RawPartition partition = RawPartition.create(
                cluster, Map.of("segment.bytes", "" + SEGMENT_BYTES, "retention.bytes", "" + LARGE.length * 5 / 2));

        for (int i = 0; i < 6; i++) {
            partition.append(
                    MemoryRecords.withRecords(Compression.NONE, new SimpleRecord(System.currentTimeMillis(), LARGE)));
        }

        awaitStart(partition, 3);
        assertThat(offsetsRead(cluster, partition)).containsExactly(3L, 4L, 5L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"delete", "compact,delete"})
    void quietPartitionEmptiesAndGoesOnFromItsEnd(String policy, Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster, Map.of("cleanup.policy", policy, "retention.ms", "100"));
        SimpleRecord keyed = new SimpleRecord(System.currentTimeMillis(), new byte[1], new byte[1]);
        partition.append(MemoryRecords.withRecords(Compression.NONE, keyed, keyed));

        awaitStart(partition, 2);

        assertThat(offsetsRead(cluster, partition)).isEmpty();
        assertThat(partition.append(MemoryRecords.withRecords(Compression.NONE, keyed)))
                .isEqualTo(2);
    }

    @Test
    @TidelineOnly("Kafka keeps the segment until the record's time has come and gone")
    void recordFromTheFutureDoesNotPinItsSegment(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster, Map.of("retention.ms", "100", "segment.ms", "100"));

        partition.append(batchAt(Compression.NONE, System.currentTimeMillis() + HOUR_MS / 2));

        awaitStart(partition, 1);
    }

    @Test
    void memberWhoseOffsetHasBeenDeletedResumesAtTheStart(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        RawGroup group = RawGroup.fresh(cluster);
        partition.append(batch("a", "b", "c", "d"));
        assertThat(group.commit(partition.topic(), 1)).isEqualTo(Errors.NONE);
        partition.deleteBefore(3);

        try (Members members = new Members(cluster, group.id())) {
            Member member = members.add("late", partition.topic());
            members.pollUntil("a record", () -> !member.values().isEmpty());

            assertThat(member.values()).containsExactly("d");
        }
    }

    private static void awaitStart(RawPartition partition, long offset) {
        assertThat(waitFor("the log to start at " + offset).until(partition::startOffset, start -> start >= offset))
                .isEqualTo(offset);
    }

    private static List<Long> offsetsRead(Cluster cluster, RawPartition partition) {
        return TextRecords.readToEnd(cluster, partition.topic(), new ByteArrayDeserializer()).stream()
                .map(ConsumerRecord::offset)
                .toList();
    }
}
