package io.tideline.cli.server;

import io.tideline.broker.Node;
import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.machine.LogLevels;
import io.tideline.broker.machine.Machine;
import io.tideline.broker.peer.NameCache;
import io.tideline.cli.signal.StopSignals;
import io.tideline.console.Console;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code tideline server}. */
@Command(
        name = "server",
        description = "Run one node until Ctrl-C or SIGTERM.",
        footer = {"  tideline server", "  tideline server /var/lib/tideline", "  tideline server second.properties"})
public final class ServerCommand implements Callable<Integer> {
    /** The exit status of a node that its supervisor should not restart. The JVM uses 3 when it runs out of heap. */
    public static final int DECOMMISSIONED = 4;

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec spec;

    @Parameters(
            arity = "0..1",
            paramLabel = "FILE|FOLDER",
            description = "The node's properties file, or the folder that holds it as " + NodeFileChoice.NAME
                    + ". Default: ./" + NodeFileChoice.NAME + ", and without that a single node on 127.0.0.1:9092.")
    private @Nullable Path place;

    @Option(names = SupervisorLink.OPTION, hidden = true)
    private boolean supervised;

    @Override
    public Integer call() {
        NameCache.shorten();
        CompletableFuture<Void> stopRequested = StopSignals.watch();
        PrintWriter err = spec.commandLine().getErr();
        ServerRun.Owner owner = supervised
                ? SupervisorLink.connect(System.in, err, () -> stopRequested.complete(null))
                : ServerRun.Owner.person(err);
        sendEverythingToTheLog();
        return new ServerRun(owner, stopRequested).run(this::start);
    }

    private ServerRun.Started start() {
        Path file = NodeFileChoice.of(place, Path.of("").toAbsolutePath());
        if (place == null && file != null) {
            ServerRun.LOG.info("Reading the settings in {}", file);
        }
        NodeConfig config = NodeConfig.load(file, System.getenv());
        Node node = Node.start(
                config,
                new Machine() {
                    @Override
                    public LogLevels logLevels() {
                        return new LogbackLevels();
                    }
                },
                Console::new);
        return new ServerRun.Started(config, node.ready(), node.stopped(), () -> {
            node.handOver();
            node.close();
        });
    }

    private static void sendEverythingToTheLog() {
        SLF4JBridgeHandler.removeHandlersForRootLogger();
        SLF4JBridgeHandler.install();
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) ->
                LoggerFactory.getLogger(ServerCommand.class).error("Thread {} failed", thread.getName(), failure));
    }
}
