package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.wire.Requests;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.message.CreateTopicsRequestData;

/** Saturating load for a long time, with retention deleting behind it. */
public final class Endurance implements ClusterMeasure {
    private static final List<String> THIRDS = List.of("first", "second", "last");
    private static final Row LEADER_CHANGES = Row.count("Leader changes in the whole run", new RowTarget.Zero());
    private static final Row ISR_SHRINKS = Row.count("ISR shrinks in the whole run", new RowTarget.Zero());

    private static final String TOPIC = "endurance";
    private static final int STEP_MEGABYTES = 1_000;

    private final int minutes;

    public Endurance(int minutes) {
        this.minutes = minutes;
    }

    @Override
    public List<Row> rows() {
        return Stream.concat(
                        Stream.<Function<String, Row>>of(Endurance::rate, Endurance::memory, Endurance::files)
                                .flatMap(row -> THIRDS.stream().map(row)),
                        Stream.of(LEADER_CHANGES, ISR_SHRINKS))
                .toList();
    }

    @Override
    public String method() {
        return ("Endurance: the producer of the throughput measure for %d minutes, with `retention.bytes` of 256 MiB and segments of 64 MiB. "
                        + "There is a sample after each %d MB, and memory and files are the mean of the nodes.")
                .formatted(minutes, STEP_MEGABYTES);
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender == Contender.TIDELINE;
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        CreateTopicsRequestData.CreatableTopic topic = Requests.topic(TOPIC, PARTITIONS, NODES);
        Map.of("retention.bytes", 256 << 20, "segment.bytes", 64 << 20)
                .forEach((name, bytes) -> topic.configs()
                        .add(new CreateTopicsRequestData.CreatableTopicConfig()
                                .setName(name)
                                .setValue(bytes.toString())));
        cluster.topics().create(topic);
        long epochsBefore = LeaderSnapshot.sumOfEpochs(cluster, TOPIC);
        List<Sample> samples = new ArrayList<>();
        try (Flood flood = new Flood(cluster, TOPIC, PARTITIONS)) {
            for (String third : THIRDS) {
                for (long start = System.nanoTime(); Measure.secondsSince(start) < minutes * 60.0 / THIRDS.size(); ) {
                    samples.add(rate(third).sample(flood.write(STEP_MEGABYTES)));
                    samples.add(memory(third).sample(Throughput.meanMegabytes(cluster, ChildProcess::residentBytes)));
                    samples.add(files(third)
                            .sample(cluster.nodes().stream()
                                    .mapToLong(node -> node.process().openFiles())
                                    .average()
                                    .orElseThrow()));
                }
            }
        }
        samples.add(LEADER_CHANGES.sample((double) (LeaderSnapshot.sumOfEpochs(cluster, TOPIC) - epochsBefore)));
        samples.add(ISR_SHRINKS.sample((double) cluster.isrShrinks()));
        return samples;
    }

    private static Row rate(String third) {
        return Row.rate("Throughput in the " + third + " third, MB/s", 0, null);
    }

    private static Row memory(String third) {
        return Row.median("Resident memory in the " + third + " third, MB", 0, null);
    }

    private static Row files(String third) {
        return Row.median("Open files in the " + third + " third", 0, null);
    }
}
