package io.tideline.integration.conformance.node;

import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.wire.Requests;
import io.tideline.harness.wire.WireConnection;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.RawPartition;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class NodeSettingsIT {
    private static final Duration IDLE_LIMIT = Duration.ofSeconds(3);

    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(ClusterSpec.ofNodes(1)
            .with("auto.create.topics.enable", false)
            .with("connections.max.idle.ms", IDLE_LIMIT.toMillis()));

    @Test
    void topicIsNotAutoCreatedWhenThatIsTurnedOff(Cluster cluster) {
        MetadataRequestData request = Requests.metadata("wanted").setAllowAutoTopicCreation(true);

        MetadataResponseData response = cluster.node(1).call(request, 12, MetadataResponseData.class);

        assertThatError(response.topics().find("wanted").errorCode()).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
        // Had the question started a creation, this one would find the name taken.
        cluster.topics().create(Requests.topic("wanted", 2, 1));
        assertThat(cluster.topics().partitions("wanted")).hasSize(2);
    }

    @Test
    void singleNodeDefaultsToOnePartitionAndOneReplica(Cluster cluster) {
        RawPartition partition =
                RawPartition.create(cluster, Requests.topic("plain", Requests.DEFAULT, Requests.DEFAULT));

        assertThat(cluster.topics().partitions("plain"))
                .map(MetadataResponsePartition::replicaNodes)
                .containsExactly(List.of(1));
        assertThat(partition.append(batch("alone"))).isZero();
    }

    @Test
    void idleConnectionIsClosedAndABusyOneIsNot(Cluster cluster) {
        try (WireConnection busy = cluster.node(1).connect();
                WireConnection idle = cluster.node(1).connect()) {
            for (int i = 0; i < 8; i++) {
                busy.call(Requests.metadata(), 12, MetadataResponseData.class);
                assertThat(busy.staysSilentFor(IDLE_LIMIT.dividedBy(6))).isTrue();
            }

            assertThat(idle.isClosedByNode()).isTrue();
        }
    }
}
