package io.tideline.cli.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tideline.broker.startup.StartupException;
import io.tideline.cli.server.NodeLog;
import io.tideline.cli.server.SupervisorLink;
import io.tideline.cli.shell.CommandEnvironment;
import io.tideline.cli.shell.Exit;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A {@code tideline server} process, and the parent's end of its {@link SupervisorLink}. */
final class NodeProcess implements SupervisedNode {
    private final Process process;
    private final NodeLog log;
    private final CompletableFuture<Void> ready = new CompletableFuture<>();
    private final CompletableFuture<Exit> exit = new CompletableFuture<>();

    private NodeProcess(Process process, NodeLog log) {
        this.process = process;
        this.log = log;
    }

    static NodeProcess start(Path launcher, LocalNode node) {
        NodeHome home = node.home();
        ProcessBuilder builder = new ProcessBuilder(
                launcher.toString(),
                "server",
                SupervisorLink.OPTION,
                home.settings().toString());
        // An edit to the source must not turn a restart into a build underneath the other nodes.
        builder.environment().put("TIDELINE_NO_BUILD", "1");
        builder.environment().put(SupervisorLink.LOG_VARIABLE, home.log().toString());
        NodeProcess child;
        try {
            child = new NodeProcess(builder.start(), new NodeLog(home.log(), NodeLog.MAX_FILE_BYTES, System.err));
        } catch (IOException e) {
            throw new StartupException("Cannot start node %d: %s.".formatted(node.id(), e.getMessage()), e);
        }
        CompletableFuture<Void> copied = CompletableFuture.runAsync(child::copyOutput, thread("log-" + node.id()));
        thread("node-" + node.id()).execute(() -> child.follow(copied));
        return child;
    }

    @Override
    public long pid() {
        return process.pid();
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
        try {
            process.getOutputStream().close();
        } catch (IOException e) {
            process.toHandle().destroy();
        }
    }

    @Override
    public void kill() {
        // Through the handle, because the Process itself would also close the stream that is being read.
        process.toHandle().destroyForcibly();
    }

    private static Executor thread(String name) {
        return task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            thread.start();
        };
    }

    private void copyOutput() {
        // This charset leaves every byte as it is.
        try (BufferedReader output = process.inputReader(ISO_8859_1)) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                log.append((line + "\n").getBytes(ISO_8859_1));
            }
        } catch (IOException e) {
            appendToLog("Lost the node's output: " + e);
            kill();
        }
    }

    /** Both streams are read to their ends before the exit is reported, so that no refusal or last line is missed. */
    private void follow(CompletableFuture<Void> copied) {
        String refusal = null;
        try (BufferedReader reports = process.errorReader()) {
            for (String line = reports.readLine(); line != null; line = reports.readLine()) {
                if (line.equals(SupervisorLink.READY)) {
                    ready.complete(null);
                } else if (line.startsWith(SupervisorLink.REFUSED)) {
                    refusal = line.substring(SupervisorLink.REFUSED.length());
                    appendToLog(refusal);
                } else {
                    appendToLog(line);
                }
            }
        } catch (IOException e) {
            appendToLog("Lost the link to the node: " + e);
            kill();
        }
        copied.join();
        reportExit(refusal);
    }

    private void reportExit(@Nullable String refusal) {
        process.onExit().thenRun(() -> exit.complete(new Exit(process.exitValue(), refusal)));
    }

    private void appendToLog(String line) {
        log.append((line + "\n").getBytes(CommandEnvironment.CHARSET));
    }
}
