package io.tideline.integration.conformance;

import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.Batches.values;
import static io.tideline.integration.fixture.RawPartition.ACKS_ALL;
import static io.tideline.integration.fixture.RawPartition.FETCH_VERSION;
import static io.tideline.integration.fixture.RawPartition.PRODUCE_VERSION;
import static io.tideline.integration.fixture.RawPartition.only;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.wire.Frames;
import io.tideline.harness.wire.Requests;
import io.tideline.harness.wire.WireConnection;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.RequestHeaderData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a connection promises, whatever the requests on it. */
class FramingIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(Clusters.THREE_NODES);

    @Test
    void bytesLeftOverAfterARequestAreIgnored(Cluster cluster) {
        try (WireConnection connection = cluster.node(1).connect()) {
            RequestHeaderData header = connection.nextHeader(Requests.metadata(), 12);
            connection.sendBytes(
                    Frames.frame(Frames.encode(header), Frames.encode(Requests.metadata(), 12), new byte[3]));

            assertThat(connection.receive(header, MetadataResponseData.class).brokers())
                    .hasSize(3);
            assertThat(connection
                            .call(Requests.metadata(), 12, MetadataResponseData.class)
                            .brokers())
                    .hasSize(3);
        }
    }

    @Test
    void clientIdMayBeNull(Cluster cluster) {
        try (WireConnection connection = cluster.node(1).connect()) {
            RequestHeaderData header =
                    connection.nextHeader(Requests.metadata(), 12).setClientId(null);
            connection.sendBytes(Frames.frame(Frames.encode(header), Frames.encode(Requests.metadata(), 12)));

            assertThat(connection.receive(header, MetadataResponseData.class).brokers())
                    .hasSize(3);
        }
    }

    @Test
    void requestMayArriveInPieces(Cluster cluster) {
        try (WireConnection connection = cluster.node(1).connect()) {
            RequestHeaderData header = connection.nextHeader(Requests.metadata(), 12);
            byte[] frame = Frames.frame(Frames.encode(header), Frames.encode(Requests.metadata(), 12));

            connection.sendBytes(Arrays.copyOfRange(frame, 0, 2));
            assertThat(connection.staysSilentFor(Duration.ofMillis(100))).isTrue();
            connection.sendBytes(Arrays.copyOfRange(frame, 2, 9));
            assertThat(connection.staysSilentFor(Duration.ofMillis(100))).isTrue();
            connection.sendBytes(Arrays.copyOfRange(frame, 9, frame.length));

            assertThat(connection.receive(header, MetadataResponseData.class).brokers())
                    .hasSize(3);
        }
    }

    @Test
    void pipelinedRequestsTakeEffectAndAreAnsweredInOrder(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        try (WireConnection connection = partition.node().connect()) {
            // An acks=1 reply is ready long before that of the acks=all request ahead of it.
            List<RequestHeaderData> produces = new ArrayList<>();
            for (int i = 0; i < 51; i++) {
                int acks = i % 2 == 0 ? ACKS_ALL : 1;
                produces.add(connection.send(partition.produceRequest(acks, batch("record " + i)), PRODUCE_VERSION));
            }
            RequestHeaderData fetch = connection.send(partition.fetchRequest(50), FETCH_VERSION);

            for (int i = 0; i < 51; i++) {
                assertThat(only(connection.receive(produces.get(i), ProduceResponseData.class))
                                .baseOffset())
                        .isEqualTo(i);
            }
            assertThat(values(only(connection.receive(fetch, FetchResponseData.class))))
                    .containsExactly("record 50");
        }
    }

    @Test
    void quickRequestDoesNotOvertakeALongPoll(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        try (WireConnection connection = partition.node().connect()) {
            RequestHeaderData poll = connection.send(partition.fetchRequest(0).setMaxWaitMs(300), FETCH_VERSION);
            RequestHeaderData metadata = connection.send(Requests.metadata(), 12);

            assertThat(values(only(connection.receive(poll, FetchResponseData.class))))
                    .isEmpty();
            assertThat(connection.receive(metadata, MetadataResponseData.class).brokers())
                    .hasSize(3);
        }
    }

    @Test
    void produceWithoutAcksIsStoredAndGetsNoReply(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        try (WireConnection connection = partition.node().connect()) {
            connection.send(partition.produceRequest(0, batch("unanswered")), PRODUCE_VERSION);

            FetchResponseData nextReply = connection.call(
                    partition.fetchRequest(0).setMaxWaitMs(30_000), FETCH_VERSION, FetchResponseData.class);

            assertThat(values(only(nextReply))).containsExactly("unanswered");
        }
    }

    @Test
    void failedProduceWithoutAcksClosesTheConnection(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster, Requests.topicOn(Names.fresh("elsewhere"), 1, 2));
        try (WireConnection connection = cluster.node(2).connect()) {
            connection.send(partition.produceRequest(0, batch("misdirected")), PRODUCE_VERSION);

            assertThat(connection.isClosedByNode()).isTrue();
        }
    }
}
