package io.tideline.integration.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Tideline;
import io.tideline.harness.process.Checkout;
import io.tideline.harness.process.PortBlock;
import io.tideline.harness.process.Wait;
import io.tideline.harness.process.Workspace;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.WorkspaceExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@TidelineOnly("The launcher is Tideline's own")
@ExtendWith(WorkspaceExtension.class)
class DecommissionedNodeIT {
    @Test
    void localClusterRunsOnAndStartsAgainWithoutIt(Workspace workspace) {
        Tideline.build(workspace);
        PortBlock ports = workspace.reservePorts();
        String first = PortBlock.address(ports.of(1).client());
        LocalCluster cluster = LocalCluster.start(workspace, ports, "--nodes", "2");

        workspace
                .start("decommission", Checkout.tideline("node", "decommission", "2", "--no-wait", "--bootstrap", first))
                .awaitSuccess(Wait.LIMIT);

        cluster.awaitOutput("Node 2 has been decommissioned, and stays stopped");
        assertThat(cluster.parent().children()).containsExactly(cluster.node(1));
        cluster.parent().terminate();

        LocalCluster again = LocalCluster.start(workspace, ports);

        assertThat(again.output()).contains("Node 2 has been decommissioned");
        assertThat(again.bootstrapServers()).isEqualTo(first);
    }
}
