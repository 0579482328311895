package io.tideline.integration.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.process.Workspace;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.WorkspaceExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Makes sure that the build's run with many cores really has the thread layout of a large server. No other run includes it. */
@TidelineOnly("The threads are Tideline's own")
@ExtendWith(WorkspaceExtension.class)
class ManyCoresCheck {
    @Test
    void nodesGiveClientsEventLoopsOfTheirOwn(Workspace workspace) {
        Cluster cluster = Cluster.start(new TidelineDistribution(), ClusterSpec.ofNodes(1), workspace);

        assertThat(TidelineDistribution.get(cluster.node(1), "/metrics")).contains("loop=\"clients\"");
        assertThat(Runtime.getRuntime().availableProcessors())
                .as("the cores of the test kit's nodes")
                .isEqualTo(16);
    }
}
