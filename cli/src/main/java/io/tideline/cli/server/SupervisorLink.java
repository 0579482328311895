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
 * <p>The node reports with marked lines on standard error, which it shares with the JVM. It stops when standard input
 * ends: the kernel closes that pipe however the parent goes, {@code kill -9} included. The parent copies standard output
 * to the node's log file.
 */
public final class SupervisorLink implements NodeRun.Owner {
    public static final String OPTION = "--supervised";
    public static final String READY = "tideline:ready";

    /** Followed by the sentence that says why. */
    public static final String REFUSED = "tideline:refused ";

    /** Sent before standard input ends, by a parent that stays to copy the rest of the log. */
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
        Thread watcher = new Thread(() -> stopAtEnd(fromParent, stop), "supervisor-link");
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

    private static void stopAtEnd(InputStream fromParent, Runnable stop) {
        try {
            String log = System.getenv(LOG_VARIABLE);
            if (fromParent.transferTo(OutputStream.nullOutputStream()) == 0 && log != null) {
                System.setOut(new PrintStream(new FileOutputStream(log, true), true, Surroundings.CHARSET));
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(SupervisorLink.class).warn("Lost the link to the parent: {}", e.toString());
        }
        // There may be no parent left to kill a node that hangs.
        CompletableFuture.delayedExecutor(STOP_LIMIT.toMillis(), TimeUnit.MILLISECONDS)
                .execute(() -> Runtime.getRuntime().halt(ExitCode.SOFTWARE));
        stop.run();
    }
}
