package io.tideline.integration.conformance;

import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.Batches.values;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static io.tideline.integration.fixture.RawPartition.FETCH_VERSION;
import static io.tideline.integration.fixture.RawPartition.only;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.wire.Requests;
import io.tideline.harness.wire.WireConnection;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.TidelineOnly;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FetchIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(Clusters.THREE_NODES);

    private static final Duration A_WHILE = Duration.ofMillis(300);

    /** Longer than a connection waits for a reply, so a poll that is never woken fails its test. */
    private static final int FOREVER_MS = 600_000;

    @ParameterizedTest
    @EnumSource(IsolationLevel.class)
    void fetchAtTheEndHasEmptyRecordsAndBothWatermarks(IsolationLevel isolation, Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(batch("a", "b"));

        PartitionData fetched = partition.fetch(partition.fetchRequest(2).setIsolationLevel(isolation.id()));

        assertThatError(fetched.errorCode()).isEqualTo(Errors.NONE);
        assertThat(fetched.records()).isEqualTo(MemoryRecords.EMPTY);
        assertThat(fetched.highWatermark()).isEqualTo(2);
        assertThat(fetched.lastStableOffset()).isEqualTo(2);
        assertThat(fetched.logStartOffset()).isZero();
    }

    @ParameterizedTest
    @ValueSource(longs = {-1, 2})
    void offsetOutsideTheLogIsRefusedWithoutWaiting(long offset, Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(batch("a"));

        PartitionData fetched = partition.fetch(partition.fetchRequest(offset).setMaxWaitMs(FOREVER_MS));

        assertThatError(fetched.errorCode()).isEqualTo(Errors.OFFSET_OUT_OF_RANGE);
        assertThat(fetched.records()).isEqualTo(MemoryRecords.EMPTY);
    }

    @Test
    void fetchFromInsideABatchReturnsAllOfIt(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(batch("a"));
        partition.append(batch("b", "c", "d"));

        assertThat(values(partition.fetch(2))).containsExactly("b", "c", "d");
    }

    @Test
    void firstBatchComesWholeAboveEitherLimit(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        String large = "x".repeat(10_000);
        partition.append(batch(large));
        partition.append(batch("next"));
        FetchRequestData partitionLimited = partition.fetchRequest(0);
        only(partitionLimited).setPartitionMaxBytes(100);

        assertThat(values(partition.fetch(partitionLimited))).containsExactly(large);
        assertThat(values(partition.fetch(partition.fetchRequest(0).setMaxBytes(100))))
                .containsExactly(large);
    }

    @Test
    void onlyTheFirstPartitionWithDataMayExceedTheLimit(Cluster cluster) {
        FetchRequestData request = new FetchRequestData().setMaxBytes(100);
        for (int i = 0; i < 3; i++) {
            RawPartition partition = RawPartition.create(cluster, Requests.topicOn(Names.fresh("limit"), 1));
            if (i > 0) {
                partition.append(batch("x".repeat(10_000)));
            }
            request.topics().addAll(partition.fetchRequest(0).topics());
        }

        assertThat(cluster.node(1)
                        .call(request, FETCH_VERSION, FetchResponseData.class)
                        .responses())
                .map(topic -> values(topic.partitions().get(0)).size())
                .containsExactly(0, 1, 0);
    }

    @Test
    void longPollIsAnsweredWhenARecordArrives(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        try (WireConnection consumer = partition.node().connect()) {
            RequestHeaderData poll = consumer.send(partition.fetchRequest(0).setMaxWaitMs(FOREVER_MS), FETCH_VERSION);
            assertThat(consumer.staysSilentFor(A_WHILE)).isTrue();

            partition.append(batch("news"));

            assertThat(values(only(consumer.receive(poll, FetchResponseData.class))))
                    .containsExactly("news");
        }
    }

    @Test
    void longPollWaitsForItsMinimumOfBytes(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        try (WireConnection consumer = partition.node().connect()) {
            RequestHeaderData poll =
                    consumer.send(partition.fetchRequest(0).setMinBytes(1000).setMaxWaitMs(FOREVER_MS), FETCH_VERSION);
            partition.append(batch("too little"));
            assertThat(consumer.staysSilentFor(A_WHILE)).isTrue();

            partition.append(batch("x".repeat(1000)));

            assertThat(values(only(consumer.receive(poll, FetchResponseData.class))))
                    .hasSize(2);
        }
    }

    @Test
    void longPollThatRunsOutReturnsWhatThereIs(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(batch("too little"));

        PartitionData fetched =
                partition.fetch(partition.fetchRequest(0).setMinBytes(1000).setMaxWaitMs(200));

        assertThat(values(fetched)).containsExactly("too little");
    }

    @Test
    void longPollEndsWhenItsTopicIsDeleted(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        try (WireConnection consumer = partition.node().connect()) {
            RequestHeaderData poll = consumer.send(partition.fetchRequest(0).setMaxWaitMs(FOREVER_MS), FETCH_VERSION);
            assertThat(consumer.staysSilentFor(A_WHILE)).isTrue();

            cluster.topics().delete(partition.topic());

            assertThatError(only(consumer.receive(poll, FetchResponseData.class))
                            .errorCode())
                    .isIn(Errors.UNKNOWN_TOPIC_OR_PARTITION, Errors.UNKNOWN_TOPIC_ID, Errors.NOT_LEADER_OR_FOLLOWER);
        }
    }

    @Test
    void sessionThatWasNeverOpenedIsNotFound(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        FetchRequestData request =
                partition.fetchRequest(0).setSessionId(12_345).setSessionEpoch(1);

        FetchResponseData response = partition.node().call(request, FETCH_VERSION, FetchResponseData.class);

        assertThatError(response.errorCode()).isEqualTo(Errors.FETCH_SESSION_ID_NOT_FOUND);
    }

    @Test
    void unknownTopicIsReportedInTheTermsItWasAskedFor(Cluster cluster) {
        RawPartition unknown = new RawPartition("never-made", new Uuid(7, 7), 0, cluster.node(1));

        FetchResponseData byName = unknown.node().call(unknown.fetchRequest(0), 12, FetchResponseData.class);

        assertThatError(only(byName).errorCode()).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
        assertThatError(unknown.fetch(0).errorCode()).isEqualTo(Errors.UNKNOWN_TOPIC_ID);
    }

    @Test
    @TidelineOnly("Kafka gives one answer for both")
    void partitionThatIsNamedTwiceIsReadOnce(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(batch("once"));
        FetchRequestData request = partition.fetchRequest(0);
        request.topics().get(0).setPartitions(Collections.nCopies(2, RawPartition.only(request)));

        List<PartitionData> answers = partition
                .node()
                .call(request, RawPartition.FETCH_VERSION, FetchResponseData.class)
                .responses()
                .get(0)
                .partitions();

        assertThat(values(answers.get(0))).containsExactly("once");
        assertThatError(answers.get(1).errorCode()).isEqualTo(Errors.INVALID_REQUEST);
    }
}
