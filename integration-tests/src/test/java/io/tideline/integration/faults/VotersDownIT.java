package io.tideline.integration.faults;

import static io.tideline.harness.wire.Requests.topicOn;
import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.history.RecordingWriter;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Three voters and two plain brokers. The quorum orders metadata only, so data does not depend on it. */
@Slow
class VotersDownIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER =
            ClusterExtension.ofProcesses(ClusterSpec.ofNodes(5).withVoters(3));

    @Test
    void readsAndWritesGoOnWithTwoOfThreeVotersDown(Cluster cluster) {
        List<ClusterNode> victims = controllerAndAnotherVoter(cluster);
        String topic = createTopicAwayFrom(victims, cluster);
        try (RecordingWriter writer = new RecordingWriter(cluster.bootstrapServers(), topic)) {
            writer.writeSteadily(500);
            writer.awaitProgress(100);

            victims.forEach(ClusterNode::kill);

            // Ten seconds' worth: several times as long as it takes to give up on a silent node.
            writer.awaitProgress(5000);
            writer.finish();
            writer.readBack().assertIntact();
        }
    }

    @Test
    @TidelineOnly("A Kafka broker asks the controller for producer ids only when a client first wants one")
    void newIdempotentProducerStartsWithTwoOfThreeVotersDown(Cluster cluster) {
        List<ClusterNode> victims = controllerAndAnotherVoter(cluster);
        String topic = createTopicAwayFrom(victims, cluster);

        victims.forEach(ClusterNode::kill);

        try (RecordingWriter writer = new RecordingWriter(cluster.bootstrapServers(), topic)) {
            writer.writeSteadily(500);
            writer.awaitProgress(100);
            writer.finish();
            writer.readBack().assertIntact();
        }
    }

    @Test
    @TidelineOnly("Kafka's default minimum ISR is 1")
    void threeReplicasNeedAMajorityByDefault(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster, topicOn(Names.fresh("majority"), 1, 4, 5));

        cluster.node(5).kill();
        cluster.topics().awaitIsr(partition.topic(), 1, 4);
        assertThat(partition.append(batch("on two of three"))).isZero();

        cluster.node(4).kill();
        cluster.topics().awaitIsr(partition.topic(), 1);
        assertThatError(partition.produce(batch("on one")).errorCode()).isEqualTo(Errors.NOT_ENOUGH_REPLICAS);
    }

    private static List<ClusterNode> controllerAndAnotherVoter(Cluster cluster) {
        ClusterNode controller = cluster.controller();
        return List.of(controller, cluster.nodesOtherThan(controller).get(0));
    }

    /** Led by a plain broker, and followed by the other one and by the last voter. */
    private static String createTopicAwayFrom(List<ClusterNode> victims, Cluster cluster) {
        ClusterNode lastVoter = cluster.nodes().stream()
                .filter(node -> !victims.contains(node))
                .findFirst()
                .orElseThrow();
        return RawPartition.create(cluster, topicOn(Names.fresh("away"), 4, 5, lastVoter.id()))
                .topic();
    }
}
