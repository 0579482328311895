package io.tideline.integration.faults;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.cluster.ForwardingDistribution;
import io.tideline.harness.cluster.NodeLayout;
import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.history.RecordingWriter;
import io.tideline.harness.process.Programs;
import io.tideline.harness.process.Workspace;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.Commands;
import io.tideline.integration.fixture.Prerequisites;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Slow
@TidelineOnly("A Kafka leader deletes by its own clock")
@ExtendWith(WorkspaceExtension.class)
class WrongClockIT {
    private static final int UNHEALTHY = 6;

    /** Node 1's wall clock is moved by libfaketime, from its next start on. */
    private static final class Skewed extends ForwardingDistribution {
        String offset = "";

        Skewed() {
            super(new TidelineDistribution());
        }

        @Override
        public List<String> command(NodeLayout node, Path nodeFile, Workspace workspace) {
            List<String> command = new ArrayList<>(super.command(node, nodeFile, workspace));
            if (node.id() == 1 && !offset.isEmpty()) {
                // Not through the faketime command, which would stay between the test and the node's process.
                String library = Programs.run("faketime", "-m", "-f", "+0", "printenv", "LD_PRELOAD");
                command.addAll(
                        0,
                        List.of(
                                "env",
                                "LD_PRELOAD=" + library,
                                "FAKETIME=" + offset,
                                "FAKETIME_DONT_FAKE_MONOTONIC=1",
                                "FAKETIME_FORCE_MONOTONIC_FIX=0",
                                "NO_FAKE_STAT=1"));
            }
            return command;
        }
    }

    @Test
    void noRecordIsLostToAClockThatIsEightDaysAheadOrBehind(Workspace workspace) {
        Prerequisites.requireProgram("faketime");
        Skewed distribution = new Skewed();
        Cluster cluster = Cluster.start(distribution, ClusterSpec.ofNodes(3), workspace);
        Commands commands = new Commands(cluster.bootstrapServers());
        ClusterNode skewed = cluster.node(1);
        cluster.topics().create(Requests.topicOn("shared", 1, 2, 3));
        // Only node 1 can lead this one, whatever its clock says.
        cluster.topics().create(Requests.topicOn("alone", 1));
        try (RecordingWriter shared = new RecordingWriter(cluster.bootstrapServers(), "shared");
                RecordingWriter alone = new RecordingWriter(cluster.bootstrapServers(), "alone")) {
            for (int days : new int[] {8, -8, 0}) {
                shared.write(100);
                alone.write(100);
                skewed.stop();
                distribution.offset = days == 0 ? "" : "%+dd".formatted(days);
                cluster.heal();
                waitFor("node 1 to know the time")
                        .ignoreExceptions()
                        .until(() -> TidelineDistribution.metric(skewed, "tideline_clock_trusted") == 1);
                assertThat(TidelineDistribution.metric(skewed, "tideline_clock_offset_seconds"))
                        .isCloseTo(days * 86_400.0, within(10.0));
                awaitRetentionOn(cluster, days);

                if (days != 0) {
                    waitFor("node 1 to say so")
                            .until(() -> skewed.process().output().stream()
                                    .anyMatch(line -> line.contains("This node's clock is far")));
                    assertThat(commands.expect(UNHEALTHY, "cluster health").out())
                            .contains("Node 1's clock is far from the other nodes'.");
                    waitFor("another node to lead")
                            .until(() -> cluster.topics().leader("shared", 0).id() != 1);
                }
                shared.readBack().assertIntact();
                alone.readBack().assertIntact();
            }
            waitFor("node 1 to lead again")
                    .until(() -> cluster.topics().leader("shared", 0).id() == 1);
            commands.run("cluster health");
        }
    }

    /** Retention has then had its look at node 1's other partitions too. */
    private static void awaitRetentionOn(Cluster cluster, int days) {
        String topic = "brief" + days;
        cluster.topics().create(Requests.withConfig(Requests.topicOn(topic, 1), "retention.ms", "1500"));
        try (RecordingWriter brief = new RecordingWriter(cluster.bootstrapServers(), topic)) {
            brief.write(1);
        }
        waitFor("node 1 to log a deletion")
                .until(() -> cluster.node(1).process().output().stream()
                        .anyMatch(line -> line.contains("Retention deleted 1 records")
                                && line.contains("'" + topic + "': they were older than retention.ms")));
    }
}
