package io.tideline.cli.bench;

import io.tideline.cli.report.Report;
import io.tideline.cli.report.ReportTable;
import io.tideline.cli.report.Size;
import io.tideline.cli.shell.AcksSyntax;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Shell;
import io.tideline.client.Acks;
import io.tideline.client.Admin;
import io.tideline.client.NewTopic;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tideline bench}. */
@Command(
        name = "bench",
        description = {
            "Measure how fast a cluster, Tideline's or any that speaks Kafka's protocol, takes records and gives them back.",
            "It makes a topic of its own, and deletes it afterwards."
        },
        footer = {
            "  tideline bench",
            "  tideline bench --records 20000 --rate 2000 --format json",
            "  tideline bench --record-size 100 --acks 1 --bootstrap-server kafka:9092"
        })
public final class BenchCommand implements Runnable {
    private final Shell shell;

    @Option(names = "--records", paramLabel = "N", description = "Default: 200000.")
    private long records = 200_000;

    @Option(names = "--record-size", paramLabel = "BYTES", description = "Of random bytes. Default: 1000.")
    private int recordBytes = 1000;

    @Option(
            names = "--rate",
            paramLabel = "N",
            description = "Records a second. Default: as many as are taken, when latency is mostly queueing.")
    private @Nullable Integer rate;

    @Option(names = "--partitions", paramLabel = "N", description = "Default: 12.")
    private int partitions = 12;

    @Option(names = "--replicas", paramLabel = "N", description = "Default: 3, or as many nodes as there are.")
    private @Nullable Integer replicas;

    @Option(names = "--acks", paramLabel = AcksSyntax.LABEL, description = AcksSyntax.HELP)
    private Acks acks = Acks.ALL;

    public BenchCommand(Shell shell) {
        this.shell = shell;
    }

    @Override
    public void run() {
        CommandFailure.requireUsage(
                records > 0 && (rate == null || rate > 0), "--records and --rate must be at least 1.");
        CommandFailure.requireUsage(
                recordBytes >= 0 && recordBytes <= Load.MAX_RECORD_BYTES,
                "--record-size must be from 0 to %s.".formatted(Load.MAX_RECORD_BYTES));
        Admin admin = shell.admin();
        int copies = replicas != null
                ? replicas
                : Math.min(3, admin.nodes().describeCluster().join().nodes().size());
        String topic = "tideline-bench-" + UUID.randomUUID();
        Load load =
                new Load(shell, topic, partitions, shell.context().stopSignal().get());
        admin.topics()
                .create(NewTopic.named(topic).withPartitions(partitions).withReplicas(copies))
                .join();
        try {
            shell.say("Writing %s records of %s to '%s'.".formatted(records, new Size(recordBytes), topic));
            Load.Phase written = load.write(records, recordBytes, rate, acks);
            shell.say("Reading them back.");
            Load.Phase read = load.read(records);
            shell.show(new Report()
                    .with("records", records)
                    .with("recordSize", new Size(recordBytes))
                    .with("partitions", partitions)
                    .with("replicas", copies)
                    .with("acks", acks.name().toLowerCase(Locale.ROOT))
                    .with(
                            "phases",
                            new ReportTable<>(List.of(written, read))
                                    .column("phase", Load.Phase::name)
                                    .column("seconds", phase -> rounded(phase.seconds()))
                                    .column("recordsPerSecond", phase -> Math.round(records / phase.seconds()))
                                    .column(
                                            "megabytesPerSecond",
                                            phase -> rounded(records / phase.seconds() * recordBytes / 1e6))
                                    .column("medianMillis", phase -> latency(phase, 50))
                                    .column("p99Millis", phase -> latency(phase, 99))
                                    .column("maxMillis", phase -> latency(phase, 100))));
        } finally {
            admin.topics().delete(topic).join();
        }
    }

    private static @Nullable Double latency(Load.Phase phase, double percentile) {
        return phase.micros() == null ? null : rounded(phase.micros().getValueAtPercentile(percentile) / 1e3);
    }

    private static double rounded(double value) {
        return Math.round(value * 100) / 100.0;
    }
}
