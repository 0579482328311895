package io.tideline.harness.process;

import java.time.Duration;
import java.util.List;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waiting for other processes. The limit only ends a run that is stuck; it says nothing about speed. */
public final class Wait {
    public static final Duration LIMIT = Duration.ofSeconds(60);

    private Wait() {}

    public static ConditionFactory waitFor(String what) {
        return Awaitility.await(what)
                .atMost(LIMIT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .pollInSameThread()
                .dontCatchUncaughtExceptions();
    }

    /** Waits for processes that need not be our children. A zombie, which has no command, counts as ended. */
    public static void untilEnded(List<ProcessHandle> processes) {
        waitFor("processes " + processes + " to end")
                .until(() -> processes.stream()
                        .noneMatch(process ->
                                process.isAlive() && process.info().command().isPresent()));
    }
}
