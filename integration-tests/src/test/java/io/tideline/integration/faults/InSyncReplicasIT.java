package io.tideline.integration.faults;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.harness.wire.Requests.topicOn;
import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.Batches.values;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static io.tideline.integration.fixture.RawPartition.ACKS_ALL;
import static io.tideline.integration.fixture.RawPartition.PRODUCE_VERSION;
import static io.tideline.integration.fixture.RawPartition.only;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.history.RecordingWriter;
import io.tideline.harness.wire.WireConnection;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import java.util.List;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Slow
class InSyncReplicasIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.ofProcesses(ClusterSpec.ofNodes(3));

    @Test
    void frozenFollowerLeavesTheIsrAndRejoinsWithAllItMissed(Cluster cluster) {
        Pair pair = Pair.create(cluster, 1);
        try (RecordingWriter writer = new RecordingWriter(cluster.bootstrapServers(), pair.topic())) {
            writer.writeSteadily(500);
            writer.awaitProgress(100);

            pair.follower().freeze();
            cluster.topics().awaitIsr(pair.topic(), pair.leader().id());
            writer.awaitProgress(100);

            cluster.heal();
            cluster.topics().awaitFullIsr(pair.topic());
            writer.finish();

            pair.failOver(cluster);
            writer.readBack().assertIntact();
        }
    }

    @Test
    void acksAllIsRefusedBelowTheMinimumUntilTheFollowerReturns(Cluster cluster) {
        Pair pair = Pair.create(cluster, 2);
        RawPartition partition = pair.partition();
        partition.append(batch("before"));

        pair.follower().kill();
        cluster.topics().awaitIsr(pair.topic(), pair.leader().id());
        // Metadata can show a change just before the partition acts on it, but changes are acted on in order.
        cluster.topics().create(topicOn(Names.fresh("later"), pair.leader().id()));
        assertThatError(partition.produce(batch("refused")).errorCode()).isEqualTo(Errors.NOT_ENOUGH_REPLICAS);
        assertThat(values(partition.fetch(0))).containsExactly("before");

        cluster.heal();
        cluster.topics().awaitFullIsr(pair.topic());
        RawPartition healed = partition.on(cluster.topics().leader(pair.topic(), 0));
        healed.append(batch("after"));
        assertThat(values(healed.fetch(0))).containsExactly("before", "after");
    }

    @Test
    void recordsAboveTheHighWatermarkAreHiddenButNotOutOfRange(Cluster cluster) {
        Pair pair = Pair.create(cluster, 2);
        RawPartition partition = pair.partition();
        pair.follower().freeze();

        assertThatError(partition
                        .produce(partition.produceRequest(1, batch("a", "b")))
                        .errorCode())
                .isEqualTo(Errors.NONE);

        for (long offset = 0; offset <= 2; offset++) {
            PartitionData fetched = partition.fetch(offset);
            assertThatError(fetched.errorCode()).as("offset %d", offset).isEqualTo(Errors.NONE);
            assertThat(values(fetched)).isEmpty();
            assertThat(fetched.highWatermark()).isZero();
        }
        assertThat(partition.endOffset()).isZero();
        assertThat(partition.listOffset(0).offset()).as("a lookup by time").isEqualTo(-1);

        pair.follower().revive();
        assertThat(values(partition.fetch(partition.fetchRequest(0).setMaxWaitMs(30_000))))
                .containsExactly("a", "b");
        // Only now: a silent follower may have become the leader, and have such an offset.
        assertThatError(partition.fetch(3).errorCode()).isEqualTo(Errors.OFFSET_OUT_OF_RANGE);
    }

    @Test
    @TidelineOnly("Kafka reads a connection's next request only after answering the last")
    void producesOnOneConnectionOverlapWhileTheyWaitForTheHighWatermark(Cluster cluster) {
        Pair pair = Pair.create(cluster, 2);
        RawPartition partition = pair.partition();
        try (WireConnection producer = pair.leader().connect()) {
            pair.follower().freeze();
            RequestHeaderData first = producer.send(partition.produceRequest(ACKS_ALL, batch("a")), PRODUCE_VERSION);
            RequestHeaderData second = producer.send(partition.produceRequest(ACKS_ALL, batch("b")), PRODUCE_VERSION);

            // Offset 2 is in range only once both have been appended.
            waitFor("the second append").until(() -> partition.fetch(2).errorCode() == Errors.NONE.code());
            assertThat(partition.endOffset()).isZero();

            pair.follower().revive();
            // On a slow machine the follower is given up first, and the outcome is then rightly reported as unknown.
            for (RequestHeaderData request : List.of(first, second)) {
                assertThatError(only(producer.receive(request, ProduceResponseData.class))
                                .errorCode())
                        .isIn(Errors.NONE, Errors.NOT_ENOUGH_REPLICAS_AFTER_APPEND);
            }
        }
    }

    @Test
    @TidelineOnly("Kafka has no such rule for its error codes")
    void writeWhoseLeadershipEndsWhileItWaitsIsNotReportedAsNotWritten(Cluster cluster) {
        Pair pair = Pair.create(cluster, 2);
        RawPartition partition = pair.partition();
        try (WireConnection producer = pair.leader().connect()) {
            pair.follower().freeze();
            RequestHeaderData request = producer.send(partition.produceRequest(ACKS_ALL, batch("a")), PRODUCE_VERSION);
            waitFor("the append").until(() -> partition.fetch(1).errorCode() == Errors.NONE.code());
            cluster.topics().delete(pair.topic());

            // The second if the follower is given up first. Both leave the outcome open.
            assertThatError(only(producer.receive(request, ProduceResponseData.class))
                            .errorCode())
                    .isIn(Errors.REQUEST_TIMED_OUT, Errors.NOT_ENOUGH_REPLICAS_AFTER_APPEND);
        }
    }
}
