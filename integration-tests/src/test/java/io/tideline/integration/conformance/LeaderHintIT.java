package io.tideline.integration.conformance;

import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static io.tideline.integration.fixture.RawPartition.ACKS_ALL;
import static io.tideline.integration.fixture.RawPartition.only;
import static org.apache.kafka.common.requests.ListOffsetsRequest.LATEST_TIMESTAMP;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A client that asks the wrong node is told the right one, and saves a Metadata request. */
class LeaderHintIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(Clusters.THREE_NODES);

    private RawPartition partition;
    private int epoch;

    @BeforeEach
    void createTopicLedByNodeTwoAndFollowedByNodeThree(Cluster cluster) {
        partition = RawPartition.create(cluster, Requests.topicOn(Names.fresh("hints"), 2, 3));
        epoch = cluster.topics().partitions(partition.topic()).get(0).leaderEpoch();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void misdirectedProduceNamesTheLeader(int nodeId, Cluster cluster) {
        ProduceResponseData response = cluster.node(nodeId)
                .call(partition.produceRequest(ACKS_ALL, batch("a")), 10, ProduceResponseData.class);

        assertThatError(only(response).errorCode()).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
        assertThat(only(response).currentLeader().leaderId()).isEqualTo(2);
        assertThat(only(response).currentLeader().leaderEpoch()).isEqualTo(epoch);
        assertThat(response.nodeEndpoints())
                .map(node -> node.host() + ":" + node.port())
                .containsExactly(cluster.node(2).address());
    }

    @Test
    void misdirectedFetchNamesTheLeader(Cluster cluster) {
        FetchResponseData response = cluster.node(1).call(partition.fetchRequest(0), 16, FetchResponseData.class);

        assertThatError(only(response).errorCode()).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
        assertThat(only(response).currentLeader().leaderId()).isEqualTo(2);
        assertThat(only(response).currentLeader().leaderEpoch()).isEqualTo(epoch);
        assertThat(response.nodeEndpoints())
                .map(node -> node.host() + ":" + node.port())
                .containsExactly(cluster.node(2).address());
    }

    @Test
    void olderVersionsGetTheErrorAlone(Cluster cluster) {
        ProduceResponseData produced =
                cluster.node(1).call(partition.produceRequest(ACKS_ALL, batch("a")), 9, ProduceResponseData.class);
        FetchResponseData fetched = cluster.node(1).call(partition.fetchRequest(0), 11, FetchResponseData.class);

        assertThatError(only(produced).errorCode()).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
        assertThatError(only(fetched).errorCode()).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
    }

    @Test
    void followerDoesNotAnswerOffsetQueries(Cluster cluster) {
        RawPartition follower = partition.on(cluster.node(3));

        assertThatError(follower.listOffset(LATEST_TIMESTAMP).errorCode()).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
        assertThatError(follower.endOfEpoch(epoch, 4).errorCode()).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
    }

    @Test
    void fetchFromAnEpochThatTheLeaderHasNotSeenIsRefused() {
        FetchRequestData request = partition.fetchRequest(0);
        only(request).setCurrentLeaderEpoch(epoch + 1);

        assertThatError(partition.fetch(request).errorCode()).isEqualTo(Errors.UNKNOWN_LEADER_EPOCH);
    }
}
