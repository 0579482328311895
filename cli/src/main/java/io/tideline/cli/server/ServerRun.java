package io.tideline.cli.server;

import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.startup.DecommissionedException;
import io.tideline.broker.startup.StartupException;
import java.io.PrintWriter;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.ExitCode;

/** One node's life from start to exit status. The calling thread starts it, waits, and closes it. */
final class ServerRun {
    static final Logger LOG = LoggerFactory.getLogger("io.tideline.Server");

    /** Whoever started this process. */
    interface Owner {
        void ready();

        void refused(String sentence);

        static Owner person(PrintWriter err) {
            return new Owner() {
                @Override
                public void ready() {
                    // The log has already reported it.
                }

                @Override
                public void refused(String sentence) {
                    err.println(sentence);
                }
            };
        }
    }

    /** A node that has bound its ports and recovered its log. */
    record Started(NodeConfig config, CompletableFuture<Void> ready, CompletableFuture<Void> stopped, Runnable close) {}

    private final Owner owner;
    private final CompletableFuture<Void> stopRequested;

    ServerRun(Owner owner, CompletableFuture<Void> stopRequested) {
        this.owner = owner;
        this.stopRequested = stopRequested;
    }

    /** Returns the exit status. A request to stop never interrupts recovery; it takes effect straight after. */
    int run(Supplier<Started> start) {
        try {
            if (!stopRequested.isDone()) {
                serve(start.get());
            }
            return ExitCode.OK;
        } catch (RuntimeException | Error e) {
            Throwable failure = e instanceof CompletionException && e.getCause() != null ? e.getCause() : e;
            if (failure instanceof StartupException) {
                owner.refused(String.valueOf(failure.getMessage()));
            } else {
                LOG.error("The node has failed", failure);
            }
            return failure instanceof DecommissionedException ? ServerCommand.DECOMMISSIONED : ExitCode.SOFTWARE;
        }
    }

    private void serve(Started node) {
        NodeConfig config = node.config();
        node.ready().thenRun(() -> {
            LOG.info(
                    "Node {} is ready for clients at {}, with its console at {} and its data in {}",
                    config.nodeId(),
                    config.advertisedListener(),
                    config.http().url(),
                    config.dataFolder().toAbsolutePath());
            owner.ready();
        });
        // As a resource, so that a failure to close cannot hide the failure that came first.
        try (Closer closer = node.close()::run) {
            CompletableFuture.anyOf(stopRequested, node.stopped()).join();
            LOG.info("Node {} is stopping", config.nodeId());
        }
        node.stopped().join();
        LOG.info("Node {} has stopped", config.nodeId());
    }

    private interface Closer extends AutoCloseable {
        @Override
        void close();
    }
}
