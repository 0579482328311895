package io.tideline.integration.faults.group;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.wire.WireConnection;
import io.tideline.history.Entry;
import io.tideline.integration.fixture.Batches;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.RawTransaction;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.testkit.TestCluster;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.EndTxnResponseData;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@TidelineOnly("These are the test kit's faults")
class TransactionFaultsIT {
    private static final int TIMEOUT_MILLIS = 8_000;

    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(ClusterSpec.ofNodes(3)
            .with("transaction.state.log.num.partitions", 1)
            .with("transaction.max.timeout.ms", TIMEOUT_MILLIS)
            .with("auto.leader.rebalance.enable", false));

    @Test
    void coordinatorThatHasBeenReplacedRefusesNothingForGood(Cluster cluster, TestCluster kit) {
        RawPartition partition = RawPartition.create(cluster);
        RawTransaction producer = RawTransaction.start(cluster, true, TIMEOUT_MILLIS);
        cluster.topics().awaitFullIsr("__transaction_state");
        ClusterNode deposed = producer.coordinator();
        kit.isolateFromPeers(deposed.id());
        waitFor("successors")
                .until(() -> kit.leaderOf("__transaction_state", 0) != deposed.id()
                        && kit.leaderOf(partition.topic(), 0) != deposed.id());
        producer.append(partition.on(cluster.node(kit.leaderOf(partition.topic(), 0))), 0, "k", "opened elsewhere");

        try (WireConnection connection = deposed.connect()) {
            RequestHeaderData sent = connection.send(
                    new EndTxnRequestData()
                            .setTransactionalId(producer.id())
                            .setProducerId(producer.producerId())
                            .setProducerEpoch(producer.epoch())
                            .setCommitted(true),
                    5);
            kit.heal();

            assertThatError(connection.receive(sent, EndTxnResponseData.class).errorCode())
                    .isEqualTo(Errors.NOT_COORDINATOR);
        }
        producer.end(true);
        waitFor("the marker")
                .untilAsserted(() -> assertThat(kit.contents(partition.topic()))
                        .extracting(Entry::value)
                        .containsExactly("opened elsewhere"));
    }

    @Test
    void transactionWhoseMarkerAnUncleanElectionHasLostIsAborted(Cluster cluster, TestCluster kit) {
        RawTransaction producer = RawTransaction.start(cluster, true, TIMEOUT_MILLIS);
        String topic = Names.fresh("fragile");
        kit.createTopic(topic, 1, 2, Map.of("min.insync.replicas", "1", "unclean.leader.election.enable", "true"));
        int leader = kit.replicasOf(topic, 0).get(0);
        int follower = kit.replicasOf(topic, 0).get(1);
        RawPartition partition = new RawPartition(topic, Uuid.ZERO_UUID, 0, cluster.node(leader));
        producer.append(partition, 0, "k", "of unknown fate");
        partition.append(Batches.batch("behind"));
        cluster.topics().awaitFullIsr("__transaction_state");
        cluster.node(follower).stop();
        // The second end waits for the markers of the first.
        producer.end(true).end(false);

        cluster.node(leader).kill();
        cluster.node(follower).revive();

        waitFor("the abort")
                .untilAsserted(() ->
                        assertThat(kit.contents(topic)).extracting(Entry::value).containsExactly("behind"));
    }
}
