package io.tideline.integration.conformance;

import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.Batches.batchAt;
import static io.tideline.integration.fixture.Batches.edited;
import static io.tideline.integration.fixture.Batches.recordsOf;
import static io.tideline.integration.fixture.Batches.values;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.apache.kafka.common.requests.ListOffsetsRequest.EARLIEST_TIMESTAMP;
import static org.apache.kafka.common.requests.ListOffsetsRequest.LATEST_TIMESTAMP;
import static org.apache.kafka.common.requests.ListOffsetsRequest.MAX_TIMESTAMP;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.integration.fixture.Batches;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.RawPartition;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ListOffsetsIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(Clusters.THREE_NODES);

    /** Recent, so that no retention removes the records. */
    private static final long T = System.currentTimeMillis() - 60_000;

    @Test
    void earliestAndLatestBracketTheLog(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(batch("a", "b", "c"));

        assertThat(find(partition, EARLIEST_TIMESTAMP)).isEqualTo(new Found(0, -1));
        assertThat(find(partition, LATEST_TIMESTAMP)).isEqualTo(new Found(3, -1));
    }

    @Test
    void emptyPartitionHasBothEndsAtZeroAndNoTimes(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);

        assertThat(find(partition, EARLIEST_TIMESTAMP)).isEqualTo(new Found(0, -1));
        assertThat(find(partition, LATEST_TIMESTAMP)).isEqualTo(new Found(0, -1));
        assertThat(find(partition, MAX_TIMESTAMP)).isEqualTo(Found.NOTHING);
        assertThat(find(partition, T)).isEqualTo(Found.NOTHING);
    }

    @ParameterizedTest
    @EnumSource(CompressionType.class)
    void timeFindsTheFirstRecordAtOrAfterItInsideBatchesToo(CompressionType codec, Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(batchAt(Compression.of(codec).build(), T + 10, T + 20, T + 30));
        partition.append(batchAt(Compression.of(codec).build(), T + 40, T + 50));

        assertThat(find(partition, 0)).isEqualTo(new Found(0, T + 10));
        assertThat(find(partition, T + 20)).isEqualTo(new Found(1, T + 20));
        assertThat(find(partition, T + 21)).isEqualTo(new Found(2, T + 30));
        assertThat(find(partition, T + 31)).isEqualTo(new Found(3, T + 40));
        assertThat(find(partition, T + 51)).isEqualTo(Found.NOTHING);
    }

    @Test
    void firstMeansLowestOffsetWhenTimesAreOutOfOrder(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(batchAt(Compression.NONE, T + 10, T + 90, T + 20));
        partition.append(batchAt(Compression.NONE, T + 30));

        assertThat(find(partition, T + 30)).isEqualTo(new Found(1, T + 90));
    }

    @Test
    void maxTimestampFindsTheFirstRecordThatHasIt(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(batchAt(Compression.NONE, T + 10));
        partition.append(batchAt(Compression.gzip().build(), T + 20, T + 90, T + 90, T + 30));
        partition.append(batchAt(Compression.NONE, T + 90, T + 40));

        assertThat(find(partition, MAX_TIMESTAMP)).isEqualTo(new Found(2, T + 90));
    }

    @ParameterizedTest
    @EnumSource(names = {"NONE", "GZIP"})
    void maxTimestampLeftUnsetByTheClientIsWorkedOut(CompressionType codec, Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        MemoryRecords batch = batchAt(Compression.of(codec).build(), T + 10, T + 30, T + 20);

        partition.append(edited(batch, bytes -> bytes.putLong(Batches.MAX_TIMESTAMP, -1)));

        assertThat(find(partition, T + 25)).isEqualTo(new Found(1, T + 30));
        assertThat(recordsOf(partition.fetch(0)).firstBatch().maxTimestamp()).isEqualTo(T + 30);
        assertThat(values(partition.fetch(0))).hasSize(3);
    }

    private record Found(long offset, long timestamp) {
        static final Found NOTHING = new Found(-1, -1);
    }

    private static Found find(RawPartition partition, long timestamp) {
        ListOffsetsPartitionResponse response = partition.listOffset(timestamp);
        assertThatError(response.errorCode()).isEqualTo(Errors.NONE);
        return new Found(response.offset(), response.timestamp());
    }
}
