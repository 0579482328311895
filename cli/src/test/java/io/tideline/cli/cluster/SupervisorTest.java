package io.tideline.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.startup.StartupException;
import io.tideline.cli.server.ServerCommand;
import io.tideline.cli.server.SupervisorLink;
import io.tideline.cli.shell.Exit;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SupervisorTest {
    private static final Path FOLDER = Path.of("/cluster");
    private static final Duration MOMENT = Duration.ofSeconds(1);

    private record Task(Duration due, Runnable action) {}

    private final PriorityQueue<Task> tasks = new PriorityQueue<>(Comparator.comparing(Task::due));
    private final List<FakeChild> children = new ArrayList<>();
    private final StringWriter out = new StringWriter();
    private Duration now = Duration.ZERO;
    private boolean launchFails;
    private Runnable afterFirstStart = () -> {};

    private final Supervisor supervisor = new Supervisor(
            IntStream.rangeClosed(1, 3).mapToObj(SupervisorTest::node).toList(),
            node -> launch(),
            node -> afterFirstStart.run(),
            (delay, action) -> tasks.add(new Task(now.plus(delay), action)),
            new StartupOutput(new PrintWriter(out), FOLDER));

    @BeforeEach
    void start() {
        supervisor.start();
    }

    @Test
    void decommissionedNodeIsNotStartedAgain() {
        becomeReady();

        children.get(2).end(ServerCommand.DECOMMISSIONED);
        pass(Supervisor.RESTART_DELAY.multipliedBy(2));

        assertThat(children).hasSize(3);
        assertThat(out.toString()).contains("Node 3 has been decommissioned").doesNotContain("died");
    }

    @Test
    void clusterStartsWithoutANodeThatWasDecommissionedEarlier() {
        children.get(0).ready.complete(null);
        children.get(1).ready.complete(null);
        children.get(2).end(ServerCommand.DECOMMISSIONED);
        pass(MOMENT);

        assertThat(out.toString()).contains("Bootstrap servers: 127.0.0.1:9092,127.0.0.1:9093\n");
        assertThat(children).noneMatch(child -> child.askedToStop);
    }

    @Test
    void announcesTheClusterOnlyWhenEveryNodeIsReady() {
        children.get(0).ready.complete(null);
        children.get(2).ready.complete(null);
        pass(Supervisor.SLOW_START);
        assertThat(out.toString().lines())
                .containsExactly(
                        "Starting 3 nodes in /cluster", "Still waiting for node 2: see /cluster/node-2/node.log");

        becomeReady();

        assertThat(out.toString())
                .contains(
                        "Bootstrap servers: 127.0.0.1:9092,127.0.0.1:9093,127.0.0.1:9094\n",
                        "  node 2  pid 101  127.0.0.1:9093  voter      log /cluster/node-2/node.log\n",
                        "bin/tideline produce greetings --create",
                        "kill -9 100\n");
    }

    @Test
    void deadNodeIsReportedAndComesBackAfterTenSeconds() {
        becomeReady();

        children.get(1).end(137);
        pass(Duration.ofSeconds(9));
        assertThat(out.toString())
                .endsWith("Node 2 (pid 101) died: it was ended by signal 9. Starting it again in 10 seconds.\n");

        pass(Duration.ofSeconds(2));
        becomeReady();
        assertThat(out.toString()).endsWith("Node 2 started again with pid 103.\nNode 2 is ready again.\n");
    }

    @Test
    void nodeThatRefusesToComeBackIsTriedAgain() {
        becomeReady();
        children.get(1).end(137);
        pass(Duration.ofSeconds(11));

        children.get(3).refuse("The port is in use.");
        pass(Duration.ofSeconds(11));

        assertThat(out.toString()).endsWith("  The port is in use.\nNode 2 started again with pid 104.\n");
        assertThat(children).noneMatch(child -> child.askedToStop);
    }

    @Test
    void failureToLaunchAgainLeavesTheOthersRunning() {
        becomeReady();
        launchFails = true;
        children.get(1).end(137);
        pass(Duration.ofSeconds(11));

        launchFails = false;
        pass(Duration.ofSeconds(10));

        assertThat(out.toString())
                .endsWith("No room. Trying again in 10 seconds.\nNode 2 started again with pid 103.\n");
    }

    @Test
    void nodeThatCannotStartTheFirstTimeStopsEverything() {
        children.get(1).refuse("The folder is locked.");
        pass(MOMENT);
        assertThat(children.get(0).askedToStop).isTrue();
        assertThat(supervisor.isFinished()).isFalse();

        children.forEach(child -> child.end(0));
        pass(MOMENT);

        assertThat(supervisor.isFinished()).isTrue();
        assertThatThrownBy(supervisor::throwIfFailed).hasMessage("Node 2 could not start: The folder is locked.");
    }

    @Test
    void crashWithoutASentencePointsAtTheLog() {
        children.get(0).end(1);
        pass(MOMENT);

        assertThatThrownBy(supervisor::throwIfFailed)
                .hasMessage("Node 1 exited with status 1 before it was ready: see /cluster/node-1/node.log.");
    }

    @Test
    void childrenThatSeeCtrlCFirstAreNotReportedDead() {
        becomeReady();

        children.forEach(child -> child.end(0));
        pass(Supervisor.SIGNAL_GRACE.dividedBy(2));
        supervisor.stop();
        pass(MOMENT);

        assertThat(supervisor.isFinished()).isTrue();
        assertThat(out.toString()).doesNotContain("died").endsWith("Its data stays in /cluster\n");
    }

    @Test
    void startFailsIfTheFileOfAReadyNodeCannotBeCompleted() {
        afterFirstStart = () -> {
            throw new StartupException("Cannot change the file.");
        };

        children.get(0).ready.complete(null);
        pass(MOMENT);

        assertThat(children).allMatch(child -> child.askedToStop);
        assertThatThrownBy(supervisor::throwIfFailed).hasMessage("Cannot change the file.");
    }

    @Test
    void ctrlCDuringStartUpIsNoFailure() {
        children.forEach(child -> child.end(130));
        supervisor.stop();
        pass(MOMENT);

        supervisor.throwIfFailed();
        assertThat(out.toString()).hasLineCount(2);
    }

    @Test
    void stoppingCancelsARestart() {
        becomeReady();
        children.get(1).end(137);
        pass(MOMENT);

        supervisor.stop();
        pass(Supervisor.RESTART_DELAY);

        assertThat(children).hasSize(3);
    }

    @Test
    void nodeThatWillNotStopIsKilled() {
        becomeReady();

        supervisor.stop();
        children.get(0).end(0);
        children.get(1).end(0);
        pass(SupervisorLink.STOP_LIMIT.plus(MOMENT));

        assertThat(supervisor.isFinished()).isTrue();
        assertThat(out.toString()).contains("Node 3 was ended by signal 9 while stopping");
    }

    private void becomeReady() {
        children.forEach(child -> child.ready.complete(null));
        pass(Duration.ZERO);
    }

    private void pass(Duration time) {
        Duration end = now.plus(time);
        while (!tasks.isEmpty() && tasks.peek().due().compareTo(end) <= 0) {
            Task task = tasks.remove();
            now = task.due();
            task.action().run();
        }
        now = end;
    }

    private SupervisedNode launch() {
        if (launchFails) {
            throw new StartupException("No room.");
        }
        FakeChild child = new FakeChild(100L + children.size());
        children.add(child);
        return child;
    }

    private static LocalNode node(int id) {
        NodeHome home = NodeHome.of(FOLDER, id);
        String text = new ClusterShape(3, 3, 9092).nodeFile(id, home.data());
        return new LocalNode(home, NodeConfig.parse(text, home.settings()));
    }

    private static final class FakeChild implements SupervisedNode {
        private final long pid;
        private final CompletableFuture<Void> ready = new CompletableFuture<>();
        private final CompletableFuture<Exit> exit = new CompletableFuture<>();
        private boolean askedToStop;

        FakeChild(long pid) {
            this.pid = pid;
        }

        void end(int status) {
            exit.complete(new Exit(status, null));
        }

        void refuse(String sentence) {
            exit.complete(new Exit(1, sentence));
        }

        @Override
        public long pid() {
            return pid;
        }

        @Override
        public CompletableFuture<Void> ready() {
            return ready;
        }

        @Override
        public CompletableFuture<Exit> exit() {
            return exit;
        }

        @Override
        public void stop() {
            askedToStop = true;
        }

        @Override
        public void kill() {
            end(137);
        }
    }
}
