package io.tideline.integration.conformance;

import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.Batches.batchAt;
import static io.tideline.integration.fixture.Batches.payload;
import static io.tideline.integration.fixture.Batches.recordsOf;
import static io.tideline.integration.fixture.Batches.values;
import static io.tideline.integration.fixture.Batches.withPayload;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static io.tideline.integration.fixture.RawPartition.ACKS_ALL;
import static io.tideline.integration.fixture.RawPartition.PRODUCE_VERSION;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.RawPartition;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.xerial.snappy.Snappy;

class ProduceIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(Clusters.THREE_NODES);

    @ParameterizedTest
    @EnumSource(CompressionType.class)
    void batchIsStoredAsTheProducerCompressedIt(CompressionType codec, Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        MemoryRecords sent = batch(Compression.of(codec).build(), "tide ".repeat(500), "line ".repeat(500));

        partition.append(sent);

        MemoryRecords stored = recordsOf(partition.fetch(0));
        assertThat(stored.firstBatch().compressionType()).isEqualTo(codec);
        assertThat(payload(stored)).isEqualTo(payload(sent));
    }

    @Test
    void snappyIsAcceptedWithoutXerialFraming(Cluster cluster) throws IOException {
        RawPartition partition = RawPartition.create(cluster);
        MemoryRecords plain = batch("raw", "snappy");

        partition.append(withPayload(plain, CompressionType.SNAPPY.id, Snappy.compress(payload(plain))));

        assertThat(values(partition.fetch(0))).containsExactly("raw", "snappy");
    }

    @Test
    void keysHeadersAndNullValuesSurvive(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        Header[] headers = {new RecordHeader("trace", new byte[] {1, 2}), new RecordHeader("flag", (byte[]) null)};
        SimpleRecord tombstone = new SimpleRecord(System.currentTimeMillis(), new byte[] {7}, null, headers);

        partition.append(MemoryRecords.withRecords(Compression.NONE, tombstone));

        assertThat(recordsOf(partition.fetch(0)).records())
                .map(SimpleRecord::new)
                .containsExactly(tombstone);
    }

    @Test
    void logAppendTimeReplacesTheProducersTimestamps(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster, "message.timestamp.type", "LogAppendTime");
        long before = System.currentTimeMillis();

        long appendTime =
                partition.produce(batchAt(Compression.gzip().build(), 1, 2)).logAppendTimeMs();

        assertThat(appendTime).isBetween(before, System.currentTimeMillis());
        PartitionData fetched = partition.fetch(0);
        assertThat(values(fetched)).hasSize(2);
        assertThat(recordsOf(fetched).firstBatch().timestampType()).isEqualTo(TimestampType.LOG_APPEND_TIME);
        assertThat(recordsOf(fetched).records()).allMatch(record -> record.timestamp() == appendTime);
        assertThat(partition.listOffset(before).offset()).isZero();
    }

    @Test
    void createTimeIsTheDefault(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        long aMinuteAgo = System.currentTimeMillis() - 60_000;

        assertThat(partition.produce(batchAt(Compression.NONE, aMinuteAgo)).logAppendTimeMs())
                .isEqualTo(-1);
        assertThat(recordsOf(partition.fetch(0)).records())
                .map(record -> record.timestamp())
                .containsExactly(aMinuteAgo);
    }

    @Test
    void maxMessageBytesBoundsTheBatchExactly(Cluster cluster) {
        MemoryRecords fits = batch("x".repeat(1000));
        RawPartition partition =
                RawPartition.create(cluster, "max.message.bytes", Integer.toString(fits.sizeInBytes()));

        assertThatError(partition.produce(batch("x".repeat(1001))).errorCode()).isEqualTo(Errors.MESSAGE_TOO_LARGE);
        assertThat(partition.append(fits)).isZero();
    }

    @Test
    void maxMessageBytesCanBeRaisedAndSuchBatchesReplicate(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster, "max.message.bytes", "9000000");

        partition.append(batch("x".repeat(8_000_000)));

        assertThat(values(partition.fetch(0))).map(String::length).containsExactly(8_000_000);
    }

    @Test
    void unknownAcksLevelIsRefused(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);

        assertThatError(partition
                        .produce(partition.produceRequest(2, batch("a")))
                        .errorCode())
                .isEqualTo(Errors.INVALID_REQUIRED_ACKS);
        assertThat(partition.append(batch("b"))).isZero();
    }

    @Test
    void unknownPartitionDoesNotSpoilTheRestOfTheRequest(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        ProduceRequestData request = partition.produceRequest(ACKS_ALL, batch("kept"));
        TopicProduceData topic = request.topicData().iterator().next();
        PartitionProduceData stray = new PartitionProduceData().setIndex(9).setRecords(batch("stray"));
        topic.setPartitionData(List.of(stray, topic.partitionData().get(0)));

        ProduceResponseData response = partition.node().call(request, PRODUCE_VERSION, ProduceResponseData.class);

        assertThat(response.responses().iterator().next().partitionResponses())
                .map(result -> Map.entry(result.index(), Errors.forCode(result.errorCode())))
                .containsExactlyInAnyOrder(Map.entry(0, Errors.NONE), Map.entry(9, Errors.UNKNOWN_TOPIC_OR_PARTITION));
        assertThat(values(partition.fetch(0))).containsExactly("kept");
    }
}
