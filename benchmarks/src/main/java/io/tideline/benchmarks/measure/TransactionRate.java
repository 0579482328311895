package io.tideline.benchmarks.measure;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.history.BackgroundLoop;
import io.tideline.harness.history.RecordingWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Several producers that commit small transactions as fast as the cluster takes them. */
public final class TransactionRate implements ClusterMeasure {
    private static final Row RATE = Row.rate("Transactions per second", 0, new RowTarget.AtLeastKafkaWithFsync(1));
    private static final String TOPIC = "transactions";
    private static final int PRODUCERS = 8;
    private static final int RECORDS = 10;
    private static final int SPREAD = 3;
    private static final int WARM_UP = 5_000;
    private static final int MEASURED = 5_000;

    @Override
    public List<Row> rows() {
        return List.of(RATE);
    }

    @Override
    public String method() {
        return "Transactions: %d producers at their defaults each commit %d records over %d partitions, again and again. %,d transactions are timed, after a warm-up of %,d."
                .formatted(PRODUCERS, RECORDS, SPREAD, MEASURED, WARM_UP);
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        Measure.createTopic(cluster, TOPIC);
        AtomicInteger committed = new AtomicInteger();
        List<BackgroundLoop> producers = IntStream.range(0, PRODUCERS)
                .mapToObj(number -> start(cluster, number, committed))
                .toList();
        try {
            int first = await(WARM_UP, committed, producers);
            long startNanos = System.nanoTime();
            int last = await(first + MEASURED, committed, producers);
            return List.of(RATE.sample((last - first) * 1e9 / (System.nanoTime() - startNanos)));
        } finally {
            producers.forEach(BackgroundLoop::stop);
            producers.forEach(BackgroundLoop::close);
        }
    }

    private static int await(int count, AtomicInteger committed, List<BackgroundLoop> producers) {
        return waitFor(count + " transactions")
                .atMost(Duration.ofMinutes(5))
                .failFast(() -> producers.forEach(BackgroundLoop::requireNoFailure))
                .until(committed::get, done -> done >= count);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The commit fails if a record has.
    private static BackgroundLoop start(Cluster cluster, int number, AtomicInteger committed) {
        byte[] value = new byte[RecordingWriter.RECORD_BYTES];
        Producer<byte[], byte[]> producer = new KafkaProducer<>(
                Map.of(
                        ProducerConfig.BOOTSTRAP_SERVERS_CONFIG,
                        cluster.bootstrapServers(),
                        ProducerConfig.TRANSACTIONAL_ID_CONFIG,
                        "producer-" + number),
                new ByteArraySerializer(),
                new ByteArraySerializer());
        producer.initTransactions();
        return new BackgroundLoop(
                "producer-" + number,
                Duration.ZERO,
                () -> {
                    producer.beginTransaction();
                    for (int record = 0; record < RECORDS; record++) {
                        producer.send(new ProducerRecord<>(
                                TOPIC, (number * SPREAD + record % SPREAD) % PARTITIONS, null, value));
                    }
                    producer.commitTransaction();
                    committed.incrementAndGet();
                },
                producer::close);
    }
}
