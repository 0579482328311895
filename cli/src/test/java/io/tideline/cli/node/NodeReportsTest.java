package io.tideline.cli.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.cli.admin.CommandFailure;
import io.tideline.protocol.message.DescribeNodesResponse;
import io.tideline.protocol.message.DescribeNodesResponse.DescribedNode;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class NodeReportsTest {
    private final List<String> said = new ArrayList<>();
    private final DrainWatch watch = new DrainWatch(4, said::add);

    @Test
    void tableIsAlignedAndInOrderOfId() {
        DescribeNodesResponse cluster = new DescribeNodesResponse(
                false,
                2,
                List.of(
                        new DescribedNode(10, "", true, "NORMAL", true, 0, 0, 0),
                        new DescribedNode(2, "eu-west-1a", false, "MAINTENANCE", false, 120, 0, 40)));

        assertThat(NodeTable.lines(cluster))
                .containsExactly(
                        "NODE  RACK        STATE  REPLICAS  LEADING  PREFERRED  DUTY",
                        "2     eu-west-1a  down   120       0        40         maintenance",
                        "10    -           up     0         0        0          normal, awaiting its share",
                        "",
                        "Partitions being moved: 2",
                        "Balancing: paused");
    }

    @Test
    void drainIsReportedOnlyAsItChanges() {
        assertThat(watch.isOver(leaver("DECOMMISSIONING", 7, true))).isFalse();
        assertThat(watch.isOver(leaver("DECOMMISSIONING", 7, true))).isFalse();
        assertThat(watch.isOver(leaver("DECOMMISSIONING", 2, false))).isFalse();
        assertThat(watch.isOver(leaver("RETIRED", 0, false))).isTrue();

        assertThat(said)
                .hasSize(3)
                .startsWith(
                        "Replicas left: 7. Partitions being moved: 7.",
                        "Replicas left: 2. Partitions being moved: 2. Nodes down: [4].");
    }

    @Test
    void cancelledDrainIsAFailure() {
        assertThatThrownBy(() -> watch.isOver(leaver("NORMAL", 7, true)))
                .isInstanceOf(CommandFailure.class)
                .hasMessageContaining("cancelled");
    }

    private static DescribeNodesResponse leaver(String duty, int replicas, boolean live) {
        return new DescribeNodesResponse(
                true, replicas, List.of(new DescribedNode(4, "", live, duty, false, replicas, 0, 0)));
    }
}
