package io.tideline.integration.operations;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.history.RecordingWriter;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The cluster that tests of operations share. Node 1 is the only voter, and no leadership returns unasked. */
abstract class OnFourNodes {
    static final String CATCH_UP_RATE = "leader.replication.throttled.rate";

    private static final ClusterSpec SPEC = ClusterSpec.ofNodes(4)
            .withVoters(1)
            .withRacks("east", "east", "west", "west")
            .with("auto.leader.rebalance.enable", false)
            .with("group.initial.rebalance.delay.ms", 0)
            .with("offsets.topic.num.partitions", 2)
            .with("log.retention.check.interval.ms", 100);

    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(
            ClusterExtension.runsTideline()
                    ? SPEC
                    : SPEC.with("replica.selector.class", "org.apache.kafka.common.replica.RackAwareReplicaSelector"));

    Cluster cluster;
    Operator operator;

    @BeforeEach
    void connect(Cluster cluster) {
        this.cluster = cluster;
        this.operator = new Operator(cluster.bootstrapServers());
    }

    @AfterEach
    void disconnect() {
        operator.close();
    }

    /** Creates a topic of one partition, led by the first node. */
    String topicOn(Integer... nodes) {
        String name = Names.fresh("operated");
        cluster.topics().create(Requests.topicOn(name, nodes));
        return name;
    }

    MetadataResponsePartition partition(String topic) {
        return cluster.topics().partitions(topic).get(0);
    }

    void awaitLeader(String topic, int leader) {
        waitFor("node " + leader + " to lead " + topic)
                .until(() -> partition(topic).leaderId(), id -> id == leader);
    }

    void awaitReplicas(String topic, Integer... replicas) {
        waitFor(topic + " to be on " + List.of(replicas))
                .until(() -> partition(topic).replicaNodes(), List.of(replicas)::equals);
        cluster.topics().awaitFullIsr(topic);
    }

    /** Of the first partition, at the node that leads it now. */
    RawPartition atLeader(String topic) {
        ClusterNode leader = cluster.topics().leader(topic, 0);
        Uuid id = leader.call(Requests.metadata(topic), 12, MetadataResponseData.class)
                .topics()
                .find(topic)
                .topicId();
        return new RawPartition(topic, id, 0, leader);
    }

    RecordingWriter writer(String topic) {
        return new RecordingWriter(cluster.bootstrapServers(), topic, Map.of("retry.backoff.ms", 10));
    }
}
