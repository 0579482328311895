package io.tideline.integration.clients.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.process.Workspace;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.OtherClient;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.TextRecords;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(WorkspaceExtension.class)
class OtherClientsIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    @ParameterizedTest
    @EnumSource
    void clientReadsInAGroupAndResumesWhereItStopped(OtherClient client, Cluster cluster, Workspace workspace) {
        String topic = Names.fresh("resumed");
        cluster.topics().create(Requests.topic(topic, 2, 3));
        RawGroup group = RawGroup.fresh(cluster);

        List<String> early = TextRecords.spread(cluster, topic, "a", "b");
        assertThat(client.readInGroup(cluster, workspace, group, topic)).containsExactlyInAnyOrderElementsOf(early);
        assertThat(group.offsets())
                .containsOnly(entry(new TopicPartition(topic, 0), 2L), entry(new TopicPartition(topic, 1), 2L));

        List<String> late = TextRecords.spread(cluster, topic, "c");
        assertThat(client.readInGroup(cluster, workspace, group, topic)).containsExactlyInAnyOrderElementsOf(late);
        group.awaitState("Empty");
    }
}
