package io.tideline.cli.server;

import io.tideline.cli.shell.Surroundings;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.ExitCode;

/**
 * A supervised node's end of the pipes to its parent.
 *
 * <p>The node reports with marked lines on standard error, which it shares with the JVM. It stops at {@link #STOP}, or
 * when standard input ends: the kernel closes that pipe however the parent goes, {@code kill -9} included. The parent
 * copies standard output to the node's log file, and from the end of the input on the node writes to that file itself.
 */
public final class SupervisorLink implements NodeRun.Owner {
    public static final String OPTION = "--supervised";
    public static final String READY = "tideline:ready";

    /** Followed by the sentence that says why. */
    public static final String REFUSED = "tideline:refused ";

    /** Asks the node to stop. The parent keeps the pipe open for as long as it copies the log. */
    public static final int STOP = '\n';

    /** Names the file to which a node writes the rest of its log if the parent has gone. */
    public static final String LOG_VARIABLE = "TIDELINE_SUPERVISED_LOG";

    /** How long a node may take to stop. Ending it then is safe: whatever it acknowledged is in its journal. */
    public static final Duration STOP_LIMIT = Duration.ofSeconds(30);

    private final PrintWriter toParent;

    private SupervisorLink(PrintWriter toParent) {
        this.toParent = toParent;
    }

    static SupervisorLink connect(InputStream fromParent, PrintWriter toParent, Runnable stop) {
        Thread watcher = new Thread(
                () -> watch(fromParent, () -> stopWithinLimit(stop), SupervisorLink::logToFile), "supervisor-link");
        watcher.setDaemon(true);
        watcher.start();
        return new SupervisorLink(toParent);
    }

    @Override
    public void ready() {
        toParent.println(READY);
    }

    @Override
    public void refused(String sentence) {
        toParent.println(REFUSED + sentence);
    }

    /** Returns at the end of the input. The log is switched before a stop that the end causes, so that it has all of it. */
    static void watch(InputStream fromParent, Runnable stop, Runnable switchLog) {
        boolean stopping = false;
        try {
            if (fromParent.read() >= 0) {
                stopping = true;
                stop.run();
                fromParent.transferTo(OutputStream.nullOutputStream());
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(SupervisorLink.class).warn("Lost the link to the parent: {}", e.toString());
        }
        switchLog.run();
        if (!stopping) {
            stop.run();
        }
    }

    private static void stopWithinLimit(Runnable stop) {
        // There may be no parent left to kill a node that hangs.
        CompletableFuture.delayedExecutor(STOP_LIMIT.toMillis(), TimeUnit.MILLISECONDS)
                .execute(() -> Runtime.getRuntime().halt(ExitCode.SOFTWARE));
        stop.run();
    }

    private static void logToFile() {
        String log = System.getenv(LOG_VARIABLE);
        if (log == null) {
            return;
        }
        try {
            System.setOut(new PrintStream(new FileOutputStream(log, true), true, Surroundings.CHARSET));
        } catch (IOException e) {
            LoggerFactory.getLogger(SupervisorLink.class).warn("Cannot write the rest of the log: {}", e.toString());
        }
    }
}
