package io.tideline.integration.faults;

import static io.tideline.harness.wire.Requests.topicOn;
import static io.tideline.harness.wire.Requests.withConfig;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import java.util.List;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;

/**
 * A partition on the two nodes that are not the controller. Either can fail without an election of the controller, and
 * when the leader does, only the follower's copy can serve.
 */
record Pair(RawPartition partition, ClusterNode leader, ClusterNode follower) {
    static Pair create(Cluster cluster, int minimumIsr) {
        List<ClusterNode> nodes = cluster.nodesOtherThan(cluster.controller());
        CreatableTopic topic =
                topicOn(Names.fresh("pair"), nodes.get(0).id(), nodes.get(1).id());
        RawPartition partition =
                RawPartition.create(cluster, withConfig(topic, "min.insync.replicas", Integer.toString(minimumIsr)));
        cluster.topics().awaitFullIsr(partition.topic());
        return new Pair(partition, nodes.get(0), nodes.get(1));
    }

    String topic() {
        return partition.topic();
    }

    /** Kills the leader, and returns the partition as the follower serves it. */
    RawPartition failOver(Cluster cluster) {
        leader.kill();
        assertThat(cluster.topics().leader(topic(), 0)).isEqualTo(follower);
        return partition.on(follower);
    }
}
