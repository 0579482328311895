package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.Programs;
import io.tideline.harness.process.Workspace;
import io.tideline.testkit.TestCluster;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** How long a test waits for the test kit's three nodes. */
public final class TestkitStart implements Measure {
    private static final Row COLD = Row.median("Test kit start, cold JVM, s", 2, new RowTarget.Within(3));
    private static final Row WARM = Row.median("Test kit start, warm JVM, s", 2, new RowTarget.Within(1));

    private static final int WARM_STARTS = 5;
    private static final String MARK = "Nanoseconds to start: ";

    /** Runs in a JVM of its own, which has loaded nothing of Tideline's. */
    public static final class Starter {
        private Starter() {}

        public static void main(String[] arguments) {
            for (int start = 0; start <= WARM_STARTS; start++) {
                long startNanos = System.nanoTime();
                TestCluster cluster = TestCluster.builder().nodes(NODES).start();
                System.out.println(MARK + (System.nanoTime() - startNanos));
                cluster.close();
            }
        }
    }

    @Override
    public List<Row> rows() {
        return List.of(COLD, WARM);
    }

    @Override
    public String method() {
        return ("Test kit start: from the call until three nodes serve clients, in a new JVM at its default options. The "
                        + "first cluster is the cold one, and the %d after it are warm.")
                .formatted(WARM_STARTS);
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender == Contender.TIDELINE;
    }

    public List<Sample> run(Workspace workspace) {
        ChildProcess jvm = workspace.start(
                "testkit",
                List.of(
                        Programs.java(),
                        "-Djava.io.tmpdir=" + workspace.folder("tmp"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Starter.class.getName()));
        jvm.awaitSuccess(Duration.ofMinutes(2));
        List<Double> seconds = jvm.output().stream()
                .filter(line -> line.startsWith(MARK))
                .map(line -> Long.parseLong(line.substring(MARK.length())) / 1e9)
                .toList();
        return IntStream.rangeClosed(0, WARM_STARTS)
                .mapToObj(start -> (start == 0 ? COLD : WARM).sample(seconds.get(start)))
                .toList();
    }
}
