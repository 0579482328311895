package io.tideline.integration.clients;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.process.Checkout;
import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.Wait;
import io.tideline.harness.process.Workspace;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Commands;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.TextRecords;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What only a real process in a real shell can show. */
@ExtendWith(WorkspaceExtension.class)
@TidelineOnly("It would only take longer")
class ShellIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    private final String topic = Names.fresh("shell");

    @Test
    void bytesAndSeparatorSurviveThePosixLocaleAndAClosedPipeIsQuiet(Cluster cluster, Workspace workspace) {
        cluster.topics().create(Requests.topic(topic, 1, 3));

        ChildProcess shell = script(cluster, workspace, """
                export LC_ALL=C
                arrow=$(printf '\\342\\206\\222')
                { printf 'caf\\351%s\\377\\n' "$arrow"; seq 100000 | sed "s/^/k$arrow/"; } > sent
                "$T" produce "$TOPIC" --key-separator "$arrow" < sent 2> /dev/null
                "$T" consume "$TOPIC" --from-beginning --key-separator "$arrow" | head -2 > got
                head -2 sent | cmp - got
                """);

        shell.awaitSuccess(Wait.LIMIT);
        assertThat(shell.output()).isEmpty();
    }

    @Test
    void signalEndsAConsumerWhichCommitsAndLeaves(Cluster cluster, Workspace workspace) {
        cluster.topics().create(Requests.topic(topic, 1, 3));
        TextRecords.spread(cluster, topic, "a");
        ChildProcess consumer = script(cluster, workspace, "exec \"$T\" consume \"$TOPIC\" --group \"$TOPIC\"");
        waitFor("the record").until(() -> consumer.output().contains("a@0"));

        consumer.terminate();

        assertThat(consumer.awaitExit()).isZero();
        assertThat(new Commands(cluster.bootstrapServers())
                        .run("group describe " + topic)
                        .out())
                .containsPattern("State: +Empty")
                .containsPattern("Lag: +0");
    }

    private ChildProcess script(Cluster cluster, Workspace workspace, String lines) {
        return workspace.start(
                Names.fresh("shell"),
                List.of(
                        "env",
                        "T=" + Checkout.launcher(),
                        "TOPIC=" + topic,
                        "TIDELINE_BOOTSTRAP=" + cluster.bootstrapServers(),
                        "bash",
                        "-euo",
                        "pipefail",
                        "-c",
                        lines));
    }
}
