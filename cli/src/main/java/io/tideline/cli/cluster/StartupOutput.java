package io.tideline.cli.cluster;

import io.tideline.broker.startup.StartupException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Everything that {@code cluster start} prints while it runs. Scripts read this too, so each message is flushed whole.
 */
final class StartupOutput {
    /** Shells and the JDK report death by a signal as this plus the signal's number. */
    private static final int SIGNAL_STATUS_BASE = 128;

    private final PrintWriter out;
    private final Path folder;

    StartupOutput(PrintWriter out, Path folder) {
        this.out = out;
        this.folder = folder;
    }

    static String couldNotStart(LocalNode node, SupervisedNode.Exit exit) {
        return exit.refusal() != null
                ? "Node %d could not start: %s".formatted(node.id(), exit.refusal())
                : "Node %d %s before it was ready: see %s."
                        .formatted(node.id(), ending(exit), node.home().log());
    }

    void starting(int nodes) {
        say("Starting %d %s in %s", nodes, nodes == 1 ? "node" : "nodes", folder);
    }

    void stillWaiting(LocalNode node) {
        say("Still waiting for node %d: see %s", node.id(), node.home().log());
    }

    void ready(Map<LocalNode, SupervisedNode> children) {
        List<LocalNode> nodes = List.copyOf(children.keySet());
        String bootstrap = nodes.stream()
                .map(node -> node.config().advertisedListener().toString())
                .collect(Collectors.joining(","));
        String rows = children.entrySet().stream()
                .map(child -> row(child.getKey(), child.getValue()))
                .collect(Collectors.joining("\n"));
        long victim = children.values().iterator().next().pid();
        say(
                """
                Tideline is ready.

                Bootstrap servers: %1$s
                Console:           %5$s

                %2$s

                Write a record, then read it back:
                  echo hello | %4$s produce greetings --create -b %1$s
                  %4$s consume greetings --until-end -b %1$s

                Kill a node, and watch it come back:
                  kill -9 %3$d

                Ctrl-C stops the cluster and keeps its data.""",
                bootstrap,
                rows,
                victim,
                command(),
                nodes.get(nodes.size() - 1).config().http().url());
    }

    void died(LocalNode node, long pid, SupervisedNode.Exit exit, Duration restartDelay) {
        say(
                "Node %d (pid %d) died: it %s. Starting it again in %d seconds.%s",
                node.id(),
                pid,
                ending(exit),
                restartDelay.toSeconds(),
                exit.refusal() == null ? "" : "\n  " + exit.refusal());
    }

    void decommissioned(LocalNode node) {
        say(
                "Node %d has been decommissioned, and stays stopped. To add it again as a new node, delete %s and start the cluster again.",
                node.id(), node.home().data());
    }

    void restarted(LocalNode node, long pid) {
        say("Node %d started again with pid %d.", node.id(), pid);
    }

    void couldNotRestart(StartupException reason, Duration restartDelay) {
        say("%s Trying again in %d seconds.", String.valueOf(reason.getMessage()), restartDelay.toSeconds());
    }

    void readyAgain(LocalNode node) {
        say("Node %d is ready again.", node.id());
    }

    void stopping() {
        say("Stopping the cluster. Its data stays in %s", folder);
    }

    void stoppedBadly(LocalNode node, SupervisedNode.Exit exit) {
        say(
                "Node %d %s while stopping: see %s",
                node.id(), ending(exit), node.home().log());
    }

    private static String row(LocalNode node, SupervisedNode child) {
        return String.format(
                Locale.ROOT,
                "  node %d  pid %d  %s  %-9s  log %s",
                node.id(),
                child.pid(),
                node.config().advertisedListener(),
                node.isVoter() ? "voter" : "non-voter",
                node.home().log());
    }

    private static String ending(SupervisedNode.Exit exit) {
        return exit.status() > SIGNAL_STATUS_BASE
                ? "was ended by signal " + (exit.status() - SIGNAL_STATUS_BASE)
                : "exited with status " + exit.status();
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be this module's only use of its library.
    private void say(String format, Object... arguments) {
        out.println(String.format(Locale.ROOT, format, arguments));
        out.flush();
    }

    /** This command, as it can be typed in the folder where it was started. */
    private static String command() {
        Path launcher = Path.of(System.getProperty("tideline.launcher", "bin/tideline"));
        Path here = Path.of("").toAbsolutePath();
        String path = (launcher.startsWith(here) && !here.equals(launcher.getParent())
                        ? here.relativize(launcher)
                        : launcher)
                .toString();
        return path.matches("[\\w./-]+") ? path : "'" + path.replace("'", "'\\''") + "'";
    }
}
