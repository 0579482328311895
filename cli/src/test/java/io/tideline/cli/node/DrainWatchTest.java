package io.tideline.cli.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.cli.shell.CommandFailure;
import io.tideline.client.NodeAdmin;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class DrainWatchTest {
    @Test
    void drainIsOverWhenTheNodeIsRetired() {
        assertThat(DrainWatch.progressOf(4, leaver(NodeAdmin.Duty.DECOMMISSIONING, 7, true)))
                .contains("Replicas left: 7. Partitions being moved: 7.");
        assertThat(DrainWatch.progressOf(4, leaver(NodeAdmin.Duty.DECOMMISSIONING, 2, false)))
                .contains("Replicas left: 2. Partitions being moved: 2. Nodes down: [4].");
        assertThat(DrainWatch.progressOf(4, leaver(NodeAdmin.Duty.RETIRED, 0, false)))
                .isEmpty();
    }

    @Test
    void cancelledDrainIsAFailure() {
        assertThatThrownBy(() -> DrainWatch.progressOf(4, leaver(NodeAdmin.Duty.NORMAL, 7, true)))
                .isInstanceOf(CommandFailure.class)
                .hasMessageContaining("cancelled");
    }

    private static NodeAdmin.Balance leaver(NodeAdmin.Duty duty, int replicas, boolean live) {
        return new NodeAdmin.Balance(
                true, replicas, List.of(new NodeAdmin.Load(4, Optional.empty(), live, duty, false, replicas, 0, 0)));
    }
}
