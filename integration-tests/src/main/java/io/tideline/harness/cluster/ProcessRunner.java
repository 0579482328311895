package io.tideline.harness.cluster;

import io.tideline.harness.process.ChildProcess;
import java.util.Optional;
import java.util.function.Supplier;

/** Runs a node as one process after another. */
final class ProcessRunner implements Runner {
    private final Supplier<ChildProcess> launch;
    private ChildProcess process;

    /** Starts the first. */
    ProcessRunner(Supplier<ChildProcess> launch) {
        this.launch = launch;
        this.process = launch.get();
    }

    ChildProcess process() {
        return process;
    }

    @Override
    public void start() {
        process = launch.get();
    }

    @Override
    public void stop() {
        process.terminate();
    }

    @Override
    public void kill() {
        process.kill();
    }

    @Override
    public void freeze() {
        process.freeze();
    }

    @Override
    public void thaw() {
        process.thaw();
    }

    @Override
    public Optional<String> lastWords() {
        return process.isAlive() ? Optional.empty() : Optional.of(process.lastWords());
    }
}
