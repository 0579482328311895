package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.Programs;
import io.tideline.harness.process.Workspace;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** How many records our client and Kafka's each handle in a second of CPU time, on the same cluster. */
public final class ClientCost implements ClusterMeasure {
    /** The rows of one direction. */
    private record Rows(Row ours, Row kafkas, Row ratio) {
        Rows(String doing) {
            this(
                    Row.rate(doing + ", our client, records per CPU s", 0, null),
                    Row.rate(doing + ", Kafka's client, records per CPU s", 0, null),
                    Row.rate(doing + ", ours to Kafka's", 2, new RowTarget.NoLessThan(1.5)));
        }

        Stream<Sample> samples(double byOurs, double byKafkas) {
            return Stream.of(ours.sample(byOurs), kafkas.sample(byKafkas), ratio.sample(byOurs / byKafkas));
        }
    }

    private static final Rows PRODUCING = new Rows("Producing");
    private static final Rows CONSUMING = new Rows("Consuming");
    private static final long WARM_UP_RECORDS = 5_000_000;
    private static final long RECORDS = 10_000_000;

    @Override
    public List<Row> rows() {
        return Stream.of(PRODUCING, CONSUMING)
                .flatMap(rows -> Stream.of(rows.ours(), rows.kafkas(), rows.ratio()))
                .toList();
    }

    @Override
    public String method() {
        return ("Client cost: each client has a new JVM with a 512 MB heap, whose whole CPU time counts, for %,d records of %d bytes after a warm-up of %,d. "
                        + "Both producers are idempotent, with %d KB batches, a linger of %d ms and a callback for each record. Both consumers are at their defaults, in a group, and read the same topic.")
                .formatted(
                        RECORDS,
                        ClientWork.RECORD_BYTES,
                        WARM_UP_RECORDS,
                        ClientWork.BATCH_BYTES >> 10,
                        ClientWork.LINGER.toMillis());
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        try (Workspace workspace = Workspace.open("clients")) {
            Measure.createTopic(cluster, "ours");
            double oursProduces = rate(ClientWork.Job.OURS_PRODUCES, "ours", cluster, workspace);
            cluster.topics().delete("ours");
            Measure.createTopic(cluster, "kafkas");
            double kafkasProduces = rate(ClientWork.Job.KAFKAS_PRODUCES, "kafkas", cluster, workspace);
            double oursConsumes = rate(ClientWork.Job.OURS_CONSUMES, "kafkas", cluster, workspace);
            double kafkasConsumes = rate(ClientWork.Job.KAFKAS_CONSUMES, "kafkas", cluster, workspace);
            workspace.discardLogs();
            return Stream.concat(
                            PRODUCING.samples(oursProduces, kafkasProduces),
                            CONSUMING.samples(oursConsumes, kafkasConsumes))
                    .toList();
        }
    }

    private static double rate(ClientWork.Job job, String topic, Cluster cluster, Workspace workspace) {
        ChildProcess jvm = workspace.start(
                job.name(),
                List.of(
                        Programs.java(),
                        "-Xms512m",
                        "-Xmx512m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        ClientWork.class.getName(),
                        job.name(),
                        cluster.bootstrapServers(),
                        topic,
                        Long.toString(WARM_UP_RECORDS),
                        Long.toString(RECORDS)));
        jvm.awaitSuccess(Duration.ofMinutes(10));
        String figure = jvm.output().stream()
                .filter(line -> line.startsWith(ClientWork.MARK))
                .findAny()
                .orElseThrow();
        return RECORDS / (Long.parseLong(figure.substring(ClientWork.MARK.length())) / 1e9);
    }
}
