package io.tideline.cli.server;

import io.tideline.cli.shell.CommandEnvironment;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.ExitCode;

/**
 * A supervised node's end of the pipes to its parent.
 *
 * <p>The node reports with marked lines on standard error, which it shares with the JVM. It stops when standard input
 * ends: the kernel closes that pipe however the parent goes, {@code kill -9} included. It writes its log file itself, since
 * lines in a pipe would be lost with the parent.
 */
public final class SupervisorLink implements ServerRun.Owner {
    public static final String OPTION = "--supervised";
    public static final String READY = "tideline:ready";

    /** Followed by the error message. */
    public static final String REFUSED = "tideline:refused ";

    /** Names the node's log file. */
    public static final String LOG_VARIABLE = "TIDELINE_SUPERVISED_LOG";

    /** How long a node may take to stop. Killing it then is safe: whatever it acknowledged is in its journal. */
    public static final Duration STOP_LIMIT = Duration.ofSeconds(30);

    private final PrintWriter toParent;

    private SupervisorLink(PrintWriter toParent) {
        this.toParent = toParent;
    }

    static SupervisorLink connect(InputStream fromParent, PrintWriter toParent, Runnable stop) {
        logToFile();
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
            fromParent.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            LoggerFactory.getLogger(SupervisorLink.class).warn("Lost the link to the parent: {}", e.toString());
        }
        // There may be no parent left to kill a node that hangs.
        CompletableFuture.delayedExecutor(STOP_LIMIT.toMillis(), TimeUnit.MILLISECONDS)
                .execute(() -> Runtime.getRuntime().halt(ExitCode.SOFTWARE));
        stop.run();
    }

    /** Lines that cannot be written to the file go to standard output, and so to the parent. */
    private static void logToFile() {
        String file = System.getenv(LOG_VARIABLE);
        if (file != null) {
            NodeLog log = new NodeLog(Path.of(file), NodeLog.MAX_FILE_BYTES, System.out);
            System.setOut(new PrintStream(log.asStream(), true, CommandEnvironment.CHARSET));
        }
    }
}
