package io.tideline.integration.conformance;

import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.Batches.batchAt;
import static io.tideline.integration.fixture.Batches.values;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.RawPartition;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsPartitionResult;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeleteRecordsIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(Clusters.THREE_NODES);

    /** Recent, so that no retention removes the records. */
    private static final long T = System.currentTimeMillis() - 60_000;

    private static final long HIGH_WATERMARK = -1;

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void logCanStartInTheMiddleOfABatch(int version, Cluster cluster) {
        RawPartition partition = withSixRecords(cluster);

        assertThat(lowWatermark(partition.deleteBefore(3, version))).isEqualTo(3);

        assertThat(partition.startOffset()).isEqualTo(3);
        assertThatError(partition.fetch(2).errorCode()).isEqualTo(Errors.OFFSET_OUT_OF_RANGE);
        PartitionData fetched = partition.fetch(3);
        assertThat(fetched.logStartOffset()).isEqualTo(3);
        assertThat(values(fetched)).as("the batch comes whole").containsExactly("c", "d", "e", "f");
        assertThat(partition.produce(batch("g")).logStartOffset()).isEqualTo(3);
    }

    @Test
    void timeNeverFindsADeletedRecord(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(batchAt(Compression.NONE, T + 10));
        partition.append(batchAt(Compression.gzip().build(), T + 20, T + 30, T + 40));

        partition.deleteBefore(2);

        assertThat(partition.listOffset(0).offset()).isEqualTo(2);
        assertThat(partition.listOffset(T + 20).timestamp()).isEqualTo(T + 30);
        assertThat(partition.listOffset(T + 31).offset()).isEqualTo(3);

        partition.deleteBefore(HIGH_WATERMARK);

        assertThat(partition.listOffset(0).offset()).isEqualTo(-1);
    }

    @ParameterizedTest
    @ValueSource(longs = {HIGH_WATERMARK, 6})
    void emptiedLogGoesOnFromItsEnd(long offset, Cluster cluster) {
        RawPartition partition = withSixRecords(cluster);

        assertThat(lowWatermark(partition.deleteBefore(offset))).isEqualTo(6);

        assertThat(partition.startOffset()).isEqualTo(6);
        assertThat(partition.endOffset()).isEqualTo(6);
        assertThatError(partition.fetch(5).errorCode()).isEqualTo(Errors.OFFSET_OUT_OF_RANGE);
        assertThatError(partition.fetch(6).errorCode()).isEqualTo(Errors.NONE);
        assertThat(partition.append(batch("g"))).isEqualTo(6);
        assertThat(values(partition.fetch(6))).containsExactly("g");
    }

    @Test
    void startNeverMovesBack(Cluster cluster) {
        RawPartition partition = withSixRecords(cluster);
        partition.deleteBefore(4);

        assertThat(lowWatermark(partition.deleteBefore(1))).isEqualTo(4);
        assertThat(partition.startOffset()).isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(longs = {7, -2})
    void offsetOutsideTheLogIsRefused(long offset, Cluster cluster) {
        RawPartition partition = withSixRecords(cluster);

        DeleteRecordsPartitionResult result = partition.deleteBefore(offset);

        assertThatError(result.errorCode()).isEqualTo(Errors.OFFSET_OUT_OF_RANGE);
        assertThat(result.lowWatermark()).isEqualTo(-1);
        assertThat(partition.startOffset()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"compact, POLICY_VIOLATION, 0", "'compact,delete', NONE, 1"})
    void compactedTopicMustAllowDeletion(String policy, Errors outcome, long start, Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster, "cleanup.policy", policy);
        partition.append(MemoryRecords.withRecords(Compression.NONE, new SimpleRecord(T, new byte[1], new byte[1])));

        assertThatError(partition.deleteBefore(1).errorCode()).isEqualTo(outcome);
        assertThat(partition.startOffset()).isEqualTo(start);
    }

    @Test
    void onlyTheLeaderOfAKnownPartitionDeletes(Cluster cluster) {
        RawPartition partition = withSixRecords(cluster);
        RawPartition onFollower =
                partition.on(cluster.nodesOtherThan(partition.node()).get(0));
        RawPartition unknown = new RawPartition(partition.topic(), partition.topicId(), 1, partition.node());

        assertThatError(onFollower.deleteBefore(1).errorCode()).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
        assertThatError(unknown.deleteBefore(1).errorCode()).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(partition.startOffset()).isZero();
    }

    private static RawPartition withSixRecords(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(batch("a", "b"));
        partition.append(batch("c", "d", "e", "f"));
        return partition;
    }

    private static long lowWatermark(DeleteRecordsPartitionResult result) {
        assertThatError(result.errorCode()).isEqualTo(Errors.NONE);
        return result.lowWatermark();
    }
}
