package io.tideline.harness.history;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.wire.Requests;
import io.tideline.history.Partition;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.testkit.TestCluster;
import java.time.Duration;
import org.apache.kafka.clients.consumer.GroupProtocol;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Slow
@TidelineOnly("It tests the harness")
class RecordingMemberIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    @ParameterizedTest
    @EnumSource
    void memberLeavesThoughItsLastCommitIsUnanswered(GroupProtocol protocol, Cluster cluster, TestCluster kit) {
        String topic = Names.fresh("orders");
        RawGroup group = RawGroup.fresh(cluster);
        int leader = cluster.nodesOtherThan(group.node()).get(0).id();
        cluster.topics().create(Requests.topicOn(topic, leader));

        try (RecordingWriter writer = new RecordingWriter(cluster.bootstrapServers(), topic)) {
            try (RecordingMember member = new RecordingMember(
                    cluster.bootstrapServers(), group.id(), "member", topic, writer.history(), protocol)) {
                writer.write(1);
                waitFor("the first commit").until(() -> member.committed(new Partition(topic, 0)) == 1);

                // Kafka's consumer gives up a close at the second answer after its deadline: a fetch's, then a
                // heartbeat's.
                kit.delayClients(leader, Duration.ofMillis(250));
                kit.delayClients(group.node().id(), Duration.ofMillis(900));
                writer.write(1);
                waitFor("a commit that is held up").until(member::isCommitting);
            }
            kit.heal();
            writer.finish();
            writer.readBack().assertIntact();
        }
    }
}
