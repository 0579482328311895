package io.tideline.cli.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.startup.DecommissionedException;
import io.tideline.broker.startup.StartupException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.slf4j.LoggerFactory;

@Timeout(30)
class ServerRunTest implements ServerRun.Owner {
    private final PrintStream realOut = System.out;
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();
    private final List<String> events = new ArrayList<>();
    private final CompletableFuture<Void> stopRequested = new CompletableFuture<>();
    private final CompletableFuture<Void> ready = new CompletableFuture<>();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private final ServerRun run = new ServerRun(this, stopRequested);

    @BeforeEach
    void captureTheLog() {
        System.setOut(new PrintStream(log, true, UTF_8));
    }

    @AfterEach
    void releaseTheLog() {
        System.setOut(realOut);
    }

    @Override
    public void ready() {
        events.add("ready");
        stopRequested.complete(null);
    }

    @Override
    public void refused(String sentence) {
        events.add(sentence);
    }

    @Test
    void servesUntilAskedToStop() {
        ready.complete(null);

        assertThat(run.run(this::node)).isZero();
        assertThat(events).containsExactly("ready", "closed");
        assertThat(log.toString(UTF_8))
                .contains(
                        "INFO  Server: Node 1 is ready for clients at 127.0.0.1:9092",
                        "with its console at http://127.0.0.1:9392");
    }

    @Test
    void signalDuringRecoveryClosesTheNodeOnceItHasStarted() {
        int status = run.run(() -> {
            stopRequested.complete(null);
            return node();
        });

        assertThat(status).isZero();
        assertThat(events).containsExactly("closed");
    }

    @Test
    void signalBeforeTheStartLeavesTheNodeAlone() {
        stopRequested.complete(null);

        assertThat(run.run(this::node)).isZero();
        assertThat(events).isEmpty();
    }

    @Test
    void refusalIsItsSentenceAlone() {
        int status = run.run(() -> {
            throw new StartupException("The port is in use.", new IOException());
        });

        assertThat(status).isEqualTo(1);
        assertThat(events).containsExactly("The port is in use.");
        assertThat(log.size()).isZero();
    }

    @Test
    void nodeThatStopsItselfWithASentenceIsARefusalToo() {
        stopped.completeExceptionally(new StartupException("The folder is another cluster's."));

        assertThat(run.run(this::node)).isEqualTo(1);
        assertThat(events).containsExactly("closed", "The folder is another cluster's.");
        assertThat(log.size()).isZero();
    }

    @Test
    void decommissionedNodeSaysSoAndHasAStatusOfItsOwn() {
        stopped.completeExceptionally(new DecommissionedException("Node 1 has been decommissioned."));

        assertThat(run.run(this::node)).isEqualTo(4);
        assertThat(events).containsExactly("closed", "Node 1 has been decommissioned.");
    }

    @Test
    void anyOtherFailureIsLoggedWithItsTrace() {
        stopped.completeExceptionally(new IllegalStateException("broken invariant"));

        assertThat(run.run(this::node)).isEqualTo(1);
        assertThat(log.toString(UTF_8)).contains("ERROR", "broken invariant", "\tat io.tideline");
    }

    @Test
    void failureToCloseIsNotACleanExit() {
        ready.complete(null);
        Runnable close = () -> stopped.completeExceptionally(new IOException("disk full"));

        assertThat(run.run(() -> new ServerRun.Started(NodeConfig.of(Map.of()), ready, stopped, close)))
                .isEqualTo(1);
        assertThat(log.toString(UTF_8)).contains("disk full");
    }

    @Test
    void librariesLogOneLineAndOnlyWhatMatters() {
        LoggerFactory.getLogger("org.apache.ratis.grpc.Appender").warn("Timed out gracefully shutting down");
        LoggerFactory.getLogger("io.netty.Loop").warn("Two\nlines", new IOException("reset", new IOException("cause")));

        assertThat(log.toString(UTF_8)).hasLineCount(1).endsWith("WARN  Loop: Two lines: java.io.IOException: reset\n");
    }

    private ServerRun.Started node() {
        return new ServerRun.Started(NodeConfig.of(Map.of()), ready, stopped, () -> {
            events.add("closed");
            stopped.complete(null);
        });
    }
}
