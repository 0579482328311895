package io.tideline.benchmarks;

import io.tideline.benchmarks.measure.BusiestThread;
import io.tideline.benchmarks.measure.BusyPartitions;
import io.tideline.benchmarks.measure.CleaningDelay;
import io.tideline.benchmarks.measure.ClientCost;
import io.tideline.benchmarks.measure.ColdStart;
import io.tideline.benchmarks.measure.CommandStart;
import io.tideline.benchmarks.measure.CompactionSpeed;
import io.tideline.benchmarks.measure.Endurance;
import io.tideline.benchmarks.measure.Failover;
import io.tideline.benchmarks.measure.FirstRecord;
import io.tideline.benchmarks.measure.FrozenLeader;
import io.tideline.benchmarks.measure.GroupStart;
import io.tideline.benchmarks.measure.IdleFetch;
import io.tideline.benchmarks.measure.Interference;
import io.tideline.benchmarks.measure.LargeNode;
import io.tideline.benchmarks.measure.Latency;
import io.tideline.benchmarks.measure.LeaderReturn;
import io.tideline.benchmarks.measure.ManyPartitions;
import io.tideline.benchmarks.measure.MassFailover;
import io.tideline.benchmarks.measure.Measure;
import io.tideline.benchmarks.measure.OldReads;
import io.tideline.benchmarks.measure.PlannedStop;
import io.tideline.benchmarks.measure.PowerCut;
import io.tideline.benchmarks.measure.Restart;
import io.tideline.benchmarks.measure.Scrape;
import io.tideline.benchmarks.measure.SlowDisk;
import io.tideline.benchmarks.measure.Spread;
import io.tideline.benchmarks.measure.TestkitStart;
import io.tideline.benchmarks.measure.Throughput;
import io.tideline.benchmarks.measure.TransactionRate;
import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Hardware;
import io.tideline.benchmarks.report.ResultTable;
import io.tideline.harness.process.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The command behind {@code bin/benchmark}. Progress goes to standard error and the report to standard output. */
@Command(
        name = "benchmark",
        description = "Measures three Tideline nodes beside three Apache Kafka nodes and prints a Markdown table.",
        showDefaultValues = true,
        sortOptions = false)
public final class Benchmark implements Callable<Integer> {
    enum MeasureName {
        THROUGHPUT,
        TLS_THROUGHPUT,
        LATENCY,
        COLD_START,
        MANY_PARTITIONS,
        SPREAD,
        BUSY_PARTITIONS,
        SLOW_DISK,
        READS,
        THREADS,
        TLS_THREADS,
        LARGE_NODE,
        RESTART,
        IDLE_FETCH,
        INTERFERENCE,
        ENDURANCE,
        SCRAPE,
        COMMAND,
        FAILOVER,
        PLANNED_STOP,
        LEADER_RETURN,
        MASS_FAILOVER,
        POWER_CUT,
        FIRST_RECORD,
        GROUP_START,
        COMPACTION,
        CLEANING_DELAY,
        CLIENT_COST,
        FROZEN_LEADER,
        TRANSACTIONS,
        TESTKIT_START
    }

    @Option(
            names = "--measures",
            split = ",",
            paramLabel = "NAME",
            description =
                    "Any of throughput, tls_throughput, latency, cold_start, many_partitions, spread, busy_partitions, slow_disk, "
                            + "reads, threads, tls_threads, large_node, restart, idle_fetch, interference, "
                            + "endurance, scrape, command, failover, planned_stop, leader_return, mass_failover, power_cut, first_record, "
                            + "group_start, compaction, cleaning_delay, client_cost, frozen_leader, transactions, testkit_start.")
    private List<MeasureName> measureNames = List.of(MeasureName.values());

    @Option(
            names = "--systems",
            split = ",",
            paramLabel = "NAME",
            description = "Any of tideline, kafka, kafka_tuned, kafka_fsync.")
    private List<Contender> contenders = List.of(Contender.values());

    @Option(names = "--repeats", converter = Positive.class, description = "Runs of each measure on each system.")
    private int repeats = 1;

    @Option(names = "--megabytes", converter = Positive.class, description = "Data written for the throughput.")
    private int megabytes = 2000;

    @Option(
            names = "--warm-up",
            paramLabel = "<megabytes>",
            converter = Positive.class,
            description = "Data written before that.")
    private int warmUpMegabytes = 1000;

    @Option(names = "--kills", converter = Positive.class, description = "Nodes killed in turn in one failover run.")
    private int kills = Measure.NODES;

    @Option(names = "--stops", converter = Positive.class, description = "Nodes sent SIGTERM in one planned-stop run.")
    private int stops = 2 * Measure.NODES;

    @Option(names = "--partitions", converter = Positive.class, description = "Partitions, where there are to be many.")
    private int partitions = 5000;

    @Option(names = "--minutes", converter = Positive.class, description = "The length of the endurance run.")
    private int minutes = 15;

    @Option(
            names = "--seconds-before-cut",
            paramLabel = "<seconds>",
            converter = Positive.class,
            description = "Writing before the power cut.")
    private int secondsBeforeCut = 12;

    @Option(names = "--keys", converter = Positive.class, description = "Distinct keys to compact.")
    private int keys = 10_000_000;

    @Mixin
    private KafkaTuning tuning = new KafkaTuning();

    @Option(names = "--chart", paramLabel = "FILE", description = "Also draws the ratios to Kafka, as SVG.")
    private @Nullable Path chart;

    @Option(names = "--data-dir", paramLabel = "DIR", description = "A folder on the disk to measure.")
    private Path dataFolder = Workspace.defaultParent();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this text.")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Benchmark())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    /** Fails if a trial could not be finished. A missed target is a result, not a failure. */
    @Override
    public Integer call() throws IOException {
        Files.createDirectories(dataFolder);
        List<Measure> measures =
                measureNames.stream().distinct().map(this::measure).toList();
        ResultTable table = new ResultTable(
                measures.stream().flatMap(measure -> measure.rows().stream()).toList(), contenders);
        List<String> notes = new ArrayList<>(setting());
        List<String> failures = new ArrayList<>();
        for (Measure measure : measures) {
            Optional<String> obstacle = measure.obstacle();
            notes.add(obstacle.map(reason -> measure.getClass().getSimpleName() + " was skipped: " + reason + ".")
                    .orElseGet(measure::method));
            // Systems take turns within each repeat, so that a drift in the machine's speed falls on all alike.
            for (int repeat = 0; repeat < repeats && obstacle.isEmpty(); repeat++) {
                for (Contender contender : contenders) {
                    if (measure.appliesTo(contender)) {
                        run(new Trial(measure, contender, tuning), table).ifPresent(failures::add);
                    }
                }
            }
        }

        System.out.println(table.toMarkdown());
        if (chart != null) {
            Files.writeString(chart, table.toSvg());
        }
        Stream.concat(notes.stream(), failures.stream()).forEach(note -> System.out.println("- " + note));
        return failures.isEmpty() ? CommandLine.ExitCode.OK : CommandLine.ExitCode.SOFTWARE;
    }

    private Measure measure(MeasureName name) {
        return switch (name) {
            case THROUGHPUT -> new Throughput(warmUpMegabytes, megabytes, /* tls= */ false);
            case TLS_THROUGHPUT -> new Throughput(warmUpMegabytes, megabytes, /* tls= */ true);
            case LATENCY -> new Latency();
            case COLD_START -> new ColdStart();
            case MANY_PARTITIONS -> new ManyPartitions(partitions);
            case SPREAD -> new Spread();
            case BUSY_PARTITIONS -> new BusyPartitions();
            case SLOW_DISK -> new SlowDisk();
            case READS -> new OldReads();
            case THREADS -> new BusiestThread(/* tls= */ false);
            case TLS_THREADS -> new BusiestThread(/* tls= */ true);
            case LARGE_NODE -> new LargeNode();
            case RESTART -> new Restart();
            case IDLE_FETCH -> new IdleFetch();
            case INTERFERENCE -> new Interference();
            case ENDURANCE -> new Endurance(minutes);
            case COMMAND -> new CommandStart();
            case SCRAPE -> new Scrape(partitions);
            case FAILOVER -> new Failover(kills);
            case PLANNED_STOP -> new PlannedStop(stops);
            case LEADER_RETURN -> new LeaderReturn();
            case MASS_FAILOVER -> new MassFailover(partitions);
            case POWER_CUT -> new PowerCut(secondsBeforeCut);
            case FIRST_RECORD -> new FirstRecord();
            case GROUP_START -> new GroupStart();
            case COMPACTION -> new CompactionSpeed(keys);
            case CLEANING_DELAY -> new CleaningDelay();
            case CLIENT_COST -> new ClientCost();
            case FROZEN_LEADER -> new FrozenLeader();
            case TRANSACTIONS -> new TransactionRate();
            case TESTKIT_START -> new TestkitStart();
        };
    }

    /** Returns the reason if the trial fails, which does not stop the others. */
    private Optional<String> run(Trial trial, ResultTable table) {
        System.err.println(trial + "...");
        try {
            trial.run(dataFolder).forEach(sample -> table.add(trial.contender(), sample));
            return Optional.empty();
        } catch (RuntimeException | AssertionError e) {
            e.printStackTrace(System.err);
            trial.measure().rows().forEach(row -> table.fail(trial.contender(), row));
            return Optional.of(
                    trial + " failed: " + e.toString().lines().findFirst().orElseThrow());
        }
    }

    private List<String> setting() throws IOException {
        return List.of(
                "Three nodes and the client share one machine and one disk: " + Hardware.describe(dataFolder) + ".",
                "Kafka's Java client and, unless a measure says otherwise, 12 partitions, 3 replicas, `acks=all` and "
                        + "1,000-byte records. Runs of each: "
                        + repeats + ".",
                "Tideline runs at its defaults, with fsync. Kafka runs on a 1 GB heap with `min.insync.replicas=2`, and "
                        + "otherwise at its defaults, which do not fsync.",
                tuning.describe() + " Kafka with fsync is tuned too, and has `log.flush.interval.messages=1`.");
    }

    static final class Positive implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            if (!text.matches("[1-9]\\d{0,8}")) {
                throw new TypeConversionException("'" + text + "' is not a whole number above zero");
            }
            return Integer.valueOf(text);
        }
    }
}
