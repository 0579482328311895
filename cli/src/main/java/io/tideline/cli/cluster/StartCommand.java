package io.tideline.cli.cluster;

import io.tideline.broker.startup.StartupException;
import io.tideline.cli.signal.StopSignals;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code tideline cluster start}: connects a {@link Supervisor} to real processes, the clock and signals. */
@Command(
        name = "start",
        description = {
            "Run a cluster on this machine until Ctrl-C or SIGTERM.",
            "Each node is a process of its own. One that dies is started again after ten seconds."
        },
        sortOptions = false,
        footer = {"  tideline cluster start", "  tideline cluster start --nodes 5 --port 7000 --data-dir five-nodes"})
public final class StartCommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec spec;

    @Option(
            names = "--nodes",
            paramLabel = "N",
            description = "How many nodes to run. Default: as last time, or " + ClusterShape.DEFAULT_NODES + ".")
    private @Nullable Integer nodes;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            description = "The first node's client port; the others count up from it. Default: as last time, or "
                    + ClusterShape.DEFAULT_PORT + ".")
    private @Nullable Integer port;

    @Option(
            names = "--data-dir",
            paramLabel = "DIR",
            defaultValue = "tideline-data",
            description = "Where the nodes' settings, logs and data go. Default: ${DEFAULT-VALUE}.")
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private Path folder;

    @Override
    public Integer call() throws IOException, InterruptedException {
        requireInRange("--nodes", nodes, ClusterShape.MAX_NODES);
        requireInRange(
                "--port", port, ClusterShape.highestFirstPort(nodes == null ? ClusterShape.DEFAULT_NODES : nodes));
        if (folder.toString().isEmpty()) {
            throw new ParameterException(spec.commandLine(), "--data-dir needs the name of a folder");
        }
        ClusterShape.requireNoPlacementIn(System.getenv().keySet());
        Path launcher = launcher();
        try (ClusterFolder cluster =
                ClusterFolder.open(folder, new ClusterShape.Request(nodes, port), PortCheck::requireFree)) {
            supervise(cluster, launcher);
        }
        return ExitCode.OK;
    }

    private void supervise(ClusterFolder cluster, Path launcher) throws InterruptedException {
        BlockingQueue<Runnable> due = new LinkedBlockingQueue<>();
        Supervisor.Scheduler scheduler =
                (delay, task) -> CompletableFuture.delayedExecutor(delay.toMillis(), TimeUnit.MILLISECONDS, due::add)
                        .execute(task);
        Supervisor supervisor = new Supervisor(
                cluster.nodes(),
                node -> NodeProcess.start(launcher, node),
                cluster::nameClusterIfNeeded,
                scheduler,
                new StartupOutput(spec.commandLine().getOut(), cluster.path()));
        StopSignals.watch().thenRun(() -> scheduler.after(Duration.ZERO, supervisor::stop));
        supervisor.start();
        while (!supervisor.isFinished()) {
            due.take().run();
        }
        supervisor.throwIfFailed();
    }

    private void requireInRange(String option, @Nullable Integer value, int max) {
        if (value != null && (value < 1 || value > max)) {
            throw new ParameterException(
                    spec.commandLine(), "%s must be from 1 to %d, not %d".formatted(option, max, value));
        }
    }

    /** Nodes start through the launcher, because it alone knows their JVM options. */
    private static Path launcher() {
        String launcher = System.getProperty("tideline.launcher");
        if (launcher == null) {
            throw new StartupException("Cannot start nodes without the launcher: run this command with bin/tideline.");
        }
        return Path.of(launcher);
    }
}
