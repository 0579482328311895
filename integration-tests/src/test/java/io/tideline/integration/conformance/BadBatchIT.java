package io.tideline.integration.conformance;

import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.Batches.edited;
import static io.tideline.integration.fixture.Batches.values;
import static io.tideline.integration.fixture.Batches.withPayload;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.integration.fixture.Batches;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.TidelineOnly;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A bad batch gets Kafka's error code and leaves the log as it was. */
class BadBatchIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(Clusters.THREE_NODES);

    private static final short CONTROL_FLAG = 0x20;

    /** The cause is a pattern that Tideline's message must contain. */
    private record BadBatch(String flaw, MemoryRecords batch, Errors error, String cause) {
        @Override
        public String toString() {
            return flaw;
        }
    }

    static List<BadBatch> badBatches() {
        MemoryRecords sound = batch("one", "two");
        byte[] flipped = Batches.bytes(sound);
        flipped[flipped.length - 2] ^= 1;
        byte[] twice = ByteBuffer.allocate(2 * sound.sizeInBytes())
                .put(sound.buffer())
                .put(sound.buffer())
                .array();
        return List.of(
                new BadBatch("a flipped bit", wrap(flipped), Errors.CORRUPT_MESSAGE, "crc|checksum"),
                new BadBatch(
                        "a count at odds with the offsets",
                        edited(sound, bytes -> bytes.putInt(Batches.RECORD_COUNT, 3)),
                        Errors.INVALID_RECORD,
                        "count|records"),
                new BadBatch("fewer records than claimed", claiming(sound, 3), Errors.INVALID_RECORD, "record"),
                new BadBatch("more records than claimed", claiming(sound, 1), Errors.INVALID_RECORD, "record"),
                new BadBatch(
                        "fewer compressed records than claimed",
                        claiming(batch(Compression.gzip().build(), "one", "two"), 3),
                        Errors.INVALID_RECORD,
                        "record"),
                new BadBatch(
                        "a count of two billion", claiming(sound, Integer.MAX_VALUE), Errors.INVALID_RECORD, "record"),
                new BadBatch(
                        "a control batch",
                        edited(sound, bytes -> bytes.putShort(Batches.ATTRIBUTES, CONTROL_FLAG)),
                        Errors.INVALID_RECORD,
                        "control"),
                new BadBatch(
                        "the v1 format",
                        MemoryRecords.withRecords(
                                RecordBatch.MAGIC_VALUE_V1, Compression.NONE, new SimpleRecord(new byte[100])),
                        Errors.INVALID_RECORD,
                        "magic|version|format"),
                new BadBatch("two batches in one", wrap(twice), Errors.INVALID_RECORD, "batch"),
                new BadBatch(
                        "a batch cut short",
                        wrap(Arrays.copyOf(twice, sound.sizeInBytes() - 1)),
                        Errors.INVALID_RECORD,
                        "batch"),
                new BadBatch("no batch", MemoryRecords.EMPTY, Errors.INVALID_RECORD, "batch"),
                new BadBatch(
                        "a batch above the default limit",
                        batch("x".repeat(1_100_000)),
                        Errors.MESSAGE_TOO_LARGE,
                        "max.message.bytes|large|limit"));
    }

    @ParameterizedTest
    @MethodSource("badBatches")
    void isRefusedAndChangesNothing(BadBatch bad, Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);

        assertThatError(partition.produce(bad.batch()).errorCode()).isEqualTo(bad.error());

        assertUntouched(partition);
    }

    @Test
    @TidelineOnly("Kafka sends no message with most of these errors")
    void refusalNamesTheCause(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);

        assertThat(badBatches())
                .allSatisfy(bad -> assertThat(partition.produce(bad.batch()).errorMessage())
                        .containsPattern("(?i)" + bad.cause()));
    }

    @Test
    void nullKeyIsRefusedOnACompactedTopic(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster, "cleanup.policy", "compact");
        SimpleRecord keyed = new SimpleRecord(new byte[] {1}, new byte[] {2});

        PartitionProduceResponse response =
                partition.produce(MemoryRecords.withRecords(Compression.NONE, keyed, new SimpleRecord(new byte[] {3})));

        assertThatError(response.errorCode()).isEqualTo(Errors.INVALID_RECORD);
        assertThat(response.errorMessage() + response.recordErrors()).containsIgnoringCase("key");
        assertThat(partition.append(MemoryRecords.withRecords(Compression.NONE, keyed)))
                .isZero();
    }

    @ParameterizedTest
    @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
    @TidelineOnly("Kafka lets the codec's exception through as UNKNOWN_SERVER_ERROR")
    void bytesThatDoNotDecompressAreRefused(CompressionType codec, Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        byte[] noise = new byte[200];
        new SplittableRandom(1).nextBytes(noise);

        PartitionProduceResponse response = partition.produce(withPayload(batch("a"), codec.id, noise));

        assertThatError(response.errorCode())
                .isIn(Errors.CORRUPT_MESSAGE, Errors.INVALID_RECORD, Errors.MESSAGE_TOO_LARGE);
        assertUntouched(partition);
    }

    @Test
    @TidelineOnly("Kafka inflates a batch however large it gets")
    void smallBatchThatInflatesWithoutBoundIsRefused(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        SimpleRecord[] quarterGigabyte = new SimpleRecord[256];
        Arrays.fill(quarterGigabyte, new SimpleRecord(new byte[1 << 20]));
        MemoryRecords batch = MemoryRecords.withRecords(Compression.zstd().build(), quarterGigabyte);
        assertThat(batch.sizeInBytes()).isLessThan(100_000);

        assertThatError(partition.produce(batch).errorCode()).isIn(Errors.MESSAGE_TOO_LARGE, Errors.INVALID_RECORD);

        assertUntouched(partition);
    }

    /** An append shows the log's true end, where an offset query would show only the high watermark. */
    private static void assertUntouched(RawPartition partition) {
        assertThat(partition.append(batch("sound"))).isZero();
        assertThat(values(partition.fetch(0))).containsExactly("sound");
    }

    private static MemoryRecords claiming(MemoryRecords batch, int count) {
        return edited(
                batch, bytes -> bytes.putInt(Batches.RECORD_COUNT, count).putInt(Batches.LAST_OFFSET_DELTA, count - 1));
    }

    private static MemoryRecords wrap(byte[] bytes) {
        return MemoryRecords.readableRecords(ByteBuffer.wrap(bytes));
    }
}
