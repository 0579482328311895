package io.tideline.harness.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A process started by a {@link Workspace}, with both of its output streams in one log file. */
public final class ChildProcess {
    private final Process process;
    private final Path log;

    ChildProcess(Process process, Path log) {
        this.process = process;
        this.log = log;
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public List<ProcessHandle> children() {
        return process.children().toList();
    }

    /** Sends SIGTERM and waits for the exit. */
    public void terminate() {
        process.destroy();
        awaitExit();
    }

    /** Sends SIGKILL and waits for the exit. */
    public void kill() {
        process.destroyForcibly();
        awaitExit();
    }

    /** Sends SIGSTOP, and returns once the process has stopped. */
    public void freeze() {
        signal("STOP");
        Wait.waitFor("process " + pid() + " to stop")
                .until(() -> status("state").startsWith("T"));
    }

    public void thaw() {
        signal("CONT");
    }

    /** Returns the exit status. */
    public int awaitExit() {
        return awaitExit(Wait.LIMIT);
    }

    public void awaitSuccess(Duration limit) {
        int status = awaitExit(limit);
        if (status != 0) {
            throw new IllegalStateException("Process " + pid() + " exited with status " + status + ". " + lastWords());
        }
    }

    /** User and system time of all threads so far. */
    public Duration cpuTime() {
        return process.info()
                .totalCpuDuration()
                .orElseThrow(() -> new IllegalStateException("Process " + pid() + " has no CPU time. " + lastWords()));
    }

    public long residentBytes() {
        return Long.parseLong(status("rss")) * 1024;
    }

    /** On Linux only, like the three methods below. */
    public long peakResidentBytes() {
        return 1024 * procField("status", "VmHWM");
    }

    /** What it has sent to a disk, or left in the page cache to be sent. */
    public long writtenBytes() {
        return procField("io", "write_bytes");
    }

    public long openFiles() {
        return procList("fd").size();
    }

    /** The user and system time so far, in clock ticks, of each thread that is alive, by the thread's id. */
    public Map<String, Long> threadTicks() {
        Map<String, Long> ticks = new HashMap<>();
        for (Path thread : procList("task")) {
            try {
                String stat = Files.readString(thread.resolve("stat"));
                // The fields are counted from the thread's name, which may hold spaces.
                String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
                ticks.put(thread.getFileName().toString(), Long.parseLong(fields[11]) + Long.parseLong(fields[12]));
            } catch (IOException e) {
                if (Files.exists(thread)) {
                    throw new UncheckedIOException(e);
                }
            }
        }
        return ticks;
    }

    /** The lines printed so far. */
    public List<String> output() {
        try {
            return new String(Files.readAllBytes(log), UTF_8).lines().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The end of the log and where to find the rest, for an error message. */
    public String lastWords() {
        List<String> lines = output();
        return log + " ends with:\n" + String.join("\n", lines.subList(Math.max(0, lines.size() - 20), lines.size()));
    }

    private int awaitExit(Duration limit) {
        try {
            if (!process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new IllegalStateException("Process " + pid() + " did not exit in " + limit + ". " + lastWords());
            }
            return process.exitValue();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for process " + pid(), e);
        }
    }

    private void signal(String name) {
        if (!isAlive()) {
            throw new IllegalStateException("Process " + pid() + " has exited. " + lastWords());
        }
        Programs.run("kill", "-s", name, Long.toString(pid()));
    }

    private long procField(String file, String name) {
        try {
            return Files.readAllLines(proc(file)).stream()
                    .filter(line -> line.startsWith(name + ":"))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                    .findAny()
                    .orElseThrow();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<Path> procList(String folder) {
        try (Stream<Path> entries = Files.list(proc(folder))) {
            return entries.toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path proc(String name) {
        return Path.of("/proc", Long.toString(pid()), name);
    }

    private String status(String field) {
        return Programs.run("ps", "-o", field + "=", "-p", Long.toString(pid()));
    }
}
