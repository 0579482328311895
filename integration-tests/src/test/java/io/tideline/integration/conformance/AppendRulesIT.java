package io.tideline.integration.conformance;

import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.Batches.values;
import static io.tideline.integration.fixture.Batches.withPayload;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.wire.Requests;
import io.tideline.harness.wire.WireConnection;
import io.tideline.integration.fixture.Batches;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.TidelineOnly;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a topic's settings make of the batches that it is sent. */
class AppendRulesIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(Clusters.THREE_NODES);

    private static final long HOUR = Duration.ofHours(1).toMillis();
    private static final String[] TEXT = IntStream.range(0, 500)
            .mapToObj(number -> "order " + number + " has been paid")
            .toArray(String[]::new);

    @ParameterizedTest
    @EnumSource(names = {"NONE", "ZSTD"})
    void recordStampedInMicrosecondsIsRefusedByDefaultAndNamed(CompressionType codec, Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        long now = System.currentTimeMillis();

        PartitionProduceResponse response =
                partition.produce(Batches.batchAt(Compression.of(codec).build(), now, now * 1_000, 1, now + 2 * HOUR));

        assertThatError(response.errorCode()).isEqualTo(Errors.INVALID_TIMESTAMP);
        assertThat(response.recordErrors())
                .extracting(error -> error.batchIndex())
                .containsExactly(1, 3);
        assertThat(partition.append(Batches.batchAt(Compression.of(codec).build(), now + HOUR / 2, 1)))
                .isZero();
    }

    @Test
    void limitOnThePastSparesRecordsWithNoTimeAndTopicsThatStampTheirOwn(Cluster cluster) {
        String limit = "message.timestamp.before.max.ms";
        RawPartition strict = RawPartition.create(cluster, limit, Long.toString(HOUR));
        RawPartition stamping =
                RawPartition.create(cluster, Map.of(limit, "0", "message.timestamp.type", "LogAppendTime"));
        long now = System.currentTimeMillis();

        assertThatError(strict.produce(Batches.batchAt(Compression.NONE, now - 2 * HOUR))
                        .errorCode())
                .isEqualTo(Errors.INVALID_TIMESTAMP);
        assertThat(strict.append(Batches.batchAt(Compression.NONE, -1))).isZero();
        assertThat(stamping.append(Batches.batchAt(Compression.NONE, 1, now * 1_000)))
                .isZero();
    }

    @Test
    void everyRecordWithNoKeyIsNamed(Cluster cluster) {
        SimpleRecord keyed = new SimpleRecord(new byte[1], new byte[1]);
        SimpleRecord keyless = new SimpleRecord(new byte[1]);

        PartitionProduceResponse response = RawPartition.create(cluster, "cleanup.policy", "compact")
                .produce(MemoryRecords.withRecords(Compression.NONE, keyless, keyed, keyless));

        assertThatError(response.errorCode()).isEqualTo(Errors.INVALID_RECORD);
        assertThat(response.recordErrors())
                .extracting(error -> error.batchIndex())
                .containsExactly(0, 2);
    }

    @ParameterizedTest
    @EnumSource
    void batchesOfEveryCodecAreStoredInTheTopicsAndARetryIsKnown(CompressionType stored, Cluster cluster) {
        RawPartition partition = RawPartition.create(
                cluster, "compression.type", stored == CompressionType.NONE ? "uncompressed" : stored.name);
        SimpleRecord[] records = Stream.of(TEXT)
                .map(value -> new SimpleRecord(value.getBytes(UTF_8)))
                .toArray(SimpleRecord[]::new);

        for (CompressionType sent : CompressionType.values()) {
            int first = sent.id * TEXT.length;
            Supplier<MemoryRecords> batch = () ->
                    MemoryRecords.withIdempotentRecords(Compression.of(sent).build(), 7, (short) 0, first, records);
            assertThat(partition.append(batch.get())).isEqualTo(first);
            assertThat(partition.append(batch.get())).isEqualTo(first);
        }

        assertThat(Batches.recordsOf(partition.fetch(0)).batches())
                .hasSize(5)
                .allMatch(batch -> batch.compressionType() == stored);
        assertThat(values(partition.fetch(0)))
                .isEqualTo(Collections.nCopies(5, TEXT).stream()
                        .flatMap(Stream::of)
                        .toList());
    }

    @Test
    void limitsApplyToWhatABatchBecomes(Cluster cluster) {
        MemoryRecords small = batch(Compression.gzip().build(), "x".repeat(5_000));

        assertThatError(RawPartition.create(
                                cluster, Map.of("compression.type", "uncompressed", "max.message.bytes", "1000"))
                        .produce(small)
                        .errorCode())
                .isEqualTo(Errors.MESSAGE_TOO_LARGE);
        assertThatError(RawPartition.create(cluster, "max.decompressed.message.bytes", "1000")
                        .produce(small)
                        .errorCode())
                .isEqualTo(Errors.INVALID_RECORD);
    }

    @Test
    void compressedAndPlainBatchesOfOneConnectionKeepTheirOrder(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        String slowToInflate = "x".repeat(4 << 20);
        try (WireConnection connection = partition.node().connect()) {
            List<RequestHeaderData> sent = IntStream.range(0, 10)
                    .mapToObj(number ->
                            number % 2 == 0 ? batch(Compression.gzip().build(), slowToInflate) : batch("plain"))
                    .map(batch -> partition.produceRequest(RawPartition.ACKS_ALL, batch))
                    .toList()
                    .stream()
                    .map(request -> connection.send(request, RawPartition.PRODUCE_VERSION))
                    .toList();

            assertThat(sent)
                    .map(header -> RawPartition.only(connection.receive(header, ProduceResponseData.class))
                            .baseOffset())
                    .containsExactly(0L, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L);
        }
    }

    @Test
    void uncompressedBatchWhoseOffsetDeltasAreAllZeroIsTaken(Cluster cluster) throws IOException {
        assertThat(appendThreeWithOneOffset(CompressionType.NONE, cluster).append(batch("b")))
                .isEqualTo(3);
    }

    @ParameterizedTest
    @EnumSource(names = {"NONE", "GZIP"})
    @TidelineOnly("Kafka stores an uncompressed one with its records at one offset, and fails on a compressed one")
    void batchWhoseOffsetDeltasAreAllZeroIsRenumbered(CompressionType codec, Cluster cluster) throws IOException {
        assertThat(Batches.recordsOf(appendThreeWithOneOffset(codec, cluster).fetch(0))
                        .records())
                .extracting(record -> record.offset())
                .containsExactly(0L, 1L, 2L);
    }

    @Test
    void nodeThatDoesNotLeadPassesNoJudgementOnABatch(Cluster cluster) {
        RawPartition partition = RawPartition.create(
                cluster, Requests.withConfig(Requests.topic(Names.fresh("small"), 1, 1), "max.message.bytes", "100"));
        ProduceRequestData tooLarge = partition.produceRequest(RawPartition.ACKS_ALL, batch("x".repeat(200)));

        assertThatError(partition.produce(tooLarge).errorCode()).isEqualTo(Errors.MESSAGE_TOO_LARGE);
        assertThatError(RawPartition.only(cluster.nodesOtherThan(partition.node())
                                .get(0)
                                .call(tooLarge, RawPartition.PRODUCE_VERSION, ProduceResponseData.class))
                        .errorCode())
                .isIn(Errors.NOT_LEADER_OR_FOLLOWER, Errors.UNKNOWN_TOPIC_OR_PARTITION);
    }

    private static RawPartition appendThreeWithOneOffset(CompressionType codec, Cluster cluster) throws IOException {
        RawPartition partition = RawPartition.create(cluster);
        byte[] one = Batches.payload(batch("a"));
        ByteArrayOutputStream payload = new ByteArrayOutputStream();
        try (OutputStream out = codec == CompressionType.GZIP ? new GZIPOutputStream(payload) : payload) {
            for (int i = 0; i < 3; i++) {
                out.write(one);
            }
        }

        assertThat(partition.append(withPayload(batch("a", "a", "a"), codec.id, payload.toByteArray())))
                .isZero();

        return partition;
    }

    @Test
    void timeoutOfZeroSucceedsWhereThereIsNoFollower(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster, Requests.topic(Names.fresh("alone"), 1, 1));

        for (int offset = 0; offset < 20; offset++) {
            PartitionProduceResponse response = partition.produce(
                    partition.produceRequest(RawPartition.ACKS_ALL, batch("a")).setTimeoutMs(0));
            assertThatError(response.errorCode()).isEqualTo(Errors.NONE);
            assertThat(response.baseOffset()).isEqualTo(offset);
        }
    }
}
