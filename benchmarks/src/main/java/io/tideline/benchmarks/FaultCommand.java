package io.tideline.benchmarks;

import io.tideline.benchmarks.report.Statistic;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.disk.LoopDisk;
import io.tideline.harness.fault.Fault;
import io.tideline.harness.fault.Round;
import io.tideline.harness.network.Subnet;
import io.tideline.harness.process.Workspace;
import io.tideline.history.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command behind {@code bin/faults}. Progress goes to standard error and the report to standard output. */
@Command(
        name = "faults",
        description =
                "Injects a seeded mix of faults into four real nodes under load, and checks the clients' history.",
        showDefaultValues = true,
        sortOptions = false)
public final class FaultCommand implements Callable<Integer> {
    private static final int FAULTS_PER_ROUND = 8;

    @Option(names = "--minutes", converter = Benchmark.Positive.class, description = "How long to go on.")
    private int minutes = 20;

    @Option(names = "--seed", description = "Chooses the faults and their order, though not how threads run.")
    private long seed = 1;

    @Option(
            names = "--faults",
            split = ",",
            paramLabel = "NAME",
            showDefaultValue = CommandLine.Help.Visibility.NEVER,
            description = "Any of ${COMPLETION-CANDIDATES}. All by default.")
    private List<Fault> faults = List.of(Fault.values());

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this text.")
    boolean help;

    private final Map<Fault, List<Duration>> pauses = new EnumMap<>(Fault.class);
    private final Queue<Fault> deck = new ArrayDeque<>();
    private int injected;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new FaultCommand())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() {
        Optional<String> obstacle = LoopDisk.missingPrerequisite().or(Subnet::missingPrerequisite);
        if (obstacle.isPresent()) {
            System.err.println("Cannot inject real faults: " + obstacle.get() + ".");
            return CommandLine.ExitCode.SOFTWARE;
        }
        long acknowledged = 0;
        try (Workspace workspace = Workspace.open("faults")) {
            Cluster cluster = Cluster.start(new TidelineDistribution(), Round.CLUSTER_WITH_SPARE, workspace);
            Random random = new Random(seed);
            Instant end = Instant.now().plus(Duration.ofMinutes(minutes));
            for (int number = 0; Instant.now().isBefore(end); number++) {
                try (Round round = new Round(cluster, "round-" + number, random)) {
                    round.addWorkloads();
                    for (int i = 0; i < FAULTS_PER_ROUND && Instant.now().isBefore(end); i++) {
                        strike(round, cluster, random);
                    }
                    Verdict verdict = round.finish(seen -> System.err.println("  " + seen));
                    verdict.assertIntact();
                    acknowledged += verdict.acknowledged();
                }
            }
            cluster.requireNoCrash();
            workspace.discardLogs();
        }
        report(acknowledged);
        return CommandLine.ExitCode.OK;
    }

    private void strike(Round round, Cluster cluster, Random random) {
        if (deck.isEmpty()) {
            List<Fault> shuffled = new ArrayList<>(faults);
            Collections.shuffle(shuffled, random);
            deck.addAll(shuffled);
        }
        Fault fault = deck.remove();
        ClusterNode victim = round.anyVictim();
        // A damaged segment is waited for, so that no later fault takes its last good copy.
        boolean twice = fault.sparesAMajority()
                && fault != Fault.DAMAGED_SEGMENT
                && random.nextInt(fault.isPlanned() ? 2 : 4) == 0;
        System.err.printf(
                "%s %s on %s%s%s%n",
                Instant.now(),
                fault,
                victim,
                victim.equals(cluster.controller()) ? ", the controller" : "",
                twice ? ", and a second fault" : "");
        injected += twice ? 2 : 1;
        if (twice) {
            round.endureTwo(fault, victim, second -> System.err.println("  " + second));
            return;
        }
        round.endure(fault, victim).ifPresent(pause -> {
            System.err.println("  longest pause: " + pause.toMillis() + " ms");
            pauses.computeIfAbsent(fault, unused -> new ArrayList<>()).add(pause);
        });
    }

    private void report(long acknowledged) {
        System.out.printf(
                Locale.ROOT,
                "Seed %d: %d faults in %d minutes, %,d records acknowledged, no anomaly.%n%n",
                seed,
                injected,
                minutes,
                acknowledged);
        System.out.println("| Fault, alone | Times | Longest pause, median, s | Worst, s |\n|---|---|---|---|");
        pauses.forEach((fault, durations) -> {
            List<Double> seconds =
                    durations.stream().map(pause -> pause.toMillis() / 1000.0).toList();
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %d | %.1f | %.1f |%n",
                    fault.name().toLowerCase(Locale.ROOT),
                    seconds.size(),
                    Statistic.MEDIAN.of(seconds),
                    Statistic.MAXIMUM.of(seconds));
        });
    }
}
