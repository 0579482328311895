package io.tideline.harness.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Owns the processes, files, mounts, namespaces and ports of one run.
 *
 * <p>The clearing up is done by a shell process that waits on a pipe from this JVM, so it also happens when the JVM is
 * killed and runs no shutdown hook. Only the logs stay, under {@code target/process-logs}, unless the run went well and
 * says so with {@link #discardLogs()}. Not thread-safe.
 */
public final class Workspace implements AutoCloseable {
    private final Path root;
    private final Path logs;
    private final Process janitor;
    private final List<ProcessHandle> processes = new ArrayList<>();
    private final List<PortBlock> portBlocks = new ArrayList<>();
    private boolean keepLogs = true;

    private Workspace(Path root, Path logs, Process janitor) {
        this.root = root;
        this.logs = logs;
        this.janitor = janitor;
    }

    /** Opens a workspace in the checkout. The system's temporary folder may be in memory, where fsync does nothing. */
    public static Workspace open(String name) {
        return open(name, defaultParent());
    }

    public static Workspace open(String name, Path parent) {
        try (InputStream script = requireNonNull(Workspace.class.getResourceAsStream("janitor.sh"))) {
            Path root = Files.createTempDirectory(Files.createDirectories(parent.toAbsolutePath()), name + "-");
            Process janitor = new ProcessBuilder(
                            "sh", "-c", new String(script.readAllBytes(), UTF_8), "janitor", root.toString())
                    .redirectErrorStream(true)
                    .start();
            Path logs = Checkout.root().resolve("target/process-logs").resolve(root.getFileName());
            return new Workspace(root, Files.createDirectories(logs), janitor);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Path defaultParent() {
        return Checkout.root().resolve("target/workspaces");
    }

    public Path root() {
        return root;
    }

    public Path logs() {
        return logs;
    }

    /** Returns the folder of that name, creating it if need be. */
    public Path folder(String name) {
        try {
            return Files.createDirectories(root.resolve(name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns a folder from which anything mounted on it will be unmounted. */
    public Path mountPoint(String name) {
        return folder("mounts/" + name);
    }

    /** Makes a network namespace that ends with the workspace. */
    public void addNamespace(String name) {
        Programs.run("ip", "netns", "add", name);
        folder("namespaces/" + name);
    }

    public Path write(String name, List<String> lines) {
        try {
            return Files.write(root.resolve(name), lines);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public PortBlock reservePorts() {
        PortBlock block = PortBlock.reserve();
        portBlocks.add(block);
        return block;
    }

    /** Starts a command in this workspace's folder. The name is for its log. */
    public ChildProcess start(String name, List<String> command) {
        Path log = logs.resolve("%02d-%s.log".formatted(processes.size(), name));
        try {
            Process process = new ProcessBuilder(command)
                    .directory(root.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(Redirect.appendTo(log.toFile()))
                    .start();
            adopt(process.toHandle());
            process.getOutputStream().close();
            return new ChildProcess(process, log);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Takes charge of a process that a child started, so that it ends with the workspace even if it is orphaned. */
    public void adopt(ProcessHandle process) {
        folder("pids");
        Path marker = write("pids/" + process.pid(), List.of());
        processes.add(process);
        // The marker goes with the process, or the janitor might kill a stranger that was given the same pid.
        process.onExit().thenRun(() -> marker.toFile().delete());
    }

    public void discardLogs() {
        keepLogs = false;
    }

    @Override
    public void close() {
        try {
            killProcesses();
        } finally {
            portBlocks.forEach(PortBlock::release);
            runJanitor();
        }
        if (keepLogs) {
            System.err.println("Process logs are kept in " + logs);
        } else {
            Programs.run("rm", "-rf", logs.toString());
        }
    }

    private void killProcesses() {
        for (ProcessHandle process : processes) {
            List<ProcessHandle> descendants =
                    process.isAlive() ? process.descendants().toList() : List.of();
            process.destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
        }
        Wait.untilEnded(processes);
    }

    private void runJanitor() {
        try {
            janitor.getOutputStream().close();
            String complaints = new String(janitor.getInputStream().readAllBytes(), UTF_8);
            if (janitor.onExit().join().exitValue() != 0) {
                throw new IllegalStateException("Could not clear " + root + ": " + complaints);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
