package io.tideline.integration.faults;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.testkit.Damage;
import io.tideline.testkit.TestCluster;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.ListOffsetsRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A leader that cannot serve a Fetch says so with an error that the clients of that version retry. */
@TidelineOnly("The faults are the test kit's")
class FetchErrorsIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER =
            ClusterExtension.of(ClusterSpec.ofNodes(3).withVoters(1));

    @Test
    void damagedBatchIsAStorageErrorOnlyFromVersionSix(Cluster cluster, TestCluster kit) {
        RawPartition partition = RawPartition.create(cluster, Requests.topicOn(Names.fresh("damaged"), 2));
        partition.append(batch("the only copy"));
        cluster.node(2).stop();
        kit.corrupt(2, Damage.segment(partition.topic(), 0));
        cluster.heal();
        cluster.topics().leader(partition.topic(), 0);

        assertThat(fetchError(partition, 0, 5)).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
        assertThat(fetchError(partition, 0, 6)).isEqualTo(Errors.KAFKA_STORAGE_ERROR);
    }

    @Test
    void leaderThatIsCutOffSendsAReaderAtItsEndAway(Cluster cluster, TestCluster kit) {
        RawPartition partition = RawPartition.create(cluster, Requests.topicOn(Names.fresh("cut-off"), 2, 3));
        partition.append(batch("old"));

        kit.isolateFromPeers(partition.node().id());
        try {
            assertThat(waitFor("the leader to notice")
                            .until(() -> fetchError(partition, 1, 16), error -> error != Errors.NONE))
                    .isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
            assertThat(fetchError(partition, 0, 16)).isEqualTo(Errors.NONE);
        } finally {
            kit.heal();
        }
    }

    @Test
    void newLeaderShowsNoEndUntilItIsSureOfIt(Cluster cluster) {
        RawPartition partition = RawPartition.create(
                cluster,
                Requests.withConfig(Requests.topicOn(Names.fresh("unsure"), 2, 3), "min.insync.replicas", "2"));
        ClusterNode leader = partition.node();
        cluster.node(leader.id() == 2 ? 3 : 2).kill();
        assertThatError(partition
                        .produce(partition.produceRequest(1, batch("not committed")))
                        .errorCode())
                .isEqualTo(Errors.NONE);
        leader.stop();
        leader.revive();
        cluster.awaitMembership();
        waitFor("the node to lead again")
                .until(() -> partition
                                .listOffset(ListOffsetsRequest.LATEST_TIMESTAMP)
                                .errorCode()
                        == Errors.OFFSET_NOT_AVAILABLE.code());

        assertThat(fetchError(partition, 0, 16)).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
        assertThatError(partition.deleteBefore(0).errorCode()).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
    }

    private static Errors fetchError(RawPartition partition, long offset, int version) {
        FetchResponseData response =
                partition.node().call(partition.fetchRequest(offset), version, FetchResponseData.class);
        return Errors.forCode(RawPartition.only(response).errorCode());
    }
}
