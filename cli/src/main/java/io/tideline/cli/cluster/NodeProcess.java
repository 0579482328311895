package io.tideline.cli.cluster;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import io.tideline.broker.StartupException;
import io.tideline.cli.server.SupervisorLink;
import io.tideline.cli.shell.Exit;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A {@code tideline server} process, and the parent's end of its {@link SupervisorLink}. */
final class NodeProcess implements Child {
    private final Process process;
    private final Path log;
    private final CompletableFuture<Void> ready = new CompletableFuture<>();
    private final CompletableFuture<Exit> exit = new CompletableFuture<>();

    private NodeProcess(Process process, Path log) {
        this.process = process;
        this.log = log;
    }

    static NodeProcess start(Path launcher, LocalNode node) {
        NodeHome home = node.home();
        ProcessBuilder builder = new ProcessBuilder(
                        launcher.toString(),
                        "server",
                        SupervisorLink.OPTION,
                        home.settings().toString())
                .redirectOutput(Redirect.appendTo(home.log().toFile()));
        // An edit to the source must not turn a restart into a build underneath the other nodes.
        builder.environment().put("TIDELINE_NO_BUILD", "1");
        NodeProcess child;
        try {
            child = new NodeProcess(builder.start(), home.log());
        } catch (IOException e) {
            throw new StartupException("Cannot start node %d: %s.".formatted(node.id(), e.getMessage()), e);
        }
        Thread reader = new Thread(child::follow, "node-" + node.id());
        reader.setDaemon(true);
        reader.start();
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

    /** Reads to the end before it reports the exit, so that a refusal is never missed. */
    private void follow() {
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
        reportExit(refusal);
    }

    private void reportExit(@Nullable String refusal) {
        process.onExit().thenRun(() -> exit.complete(new Exit(process.exitValue(), refusal)));
    }

    private void appendToLog(String line) {
        try {
            Files.writeString(log, line + System.lineSeparator(), CREATE, APPEND);
        } catch (IOException fullDisk) {
            System.err.println(line);
        }
    }
}
