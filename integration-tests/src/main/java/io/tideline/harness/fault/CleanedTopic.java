package io.tideline.harness.fault;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.history.Numbered;
import io.tideline.harness.history.RecordingReader;
import io.tideline.harness.history.RecordingWriter;
import io.tideline.harness.wire.Requests;
import io.tideline.history.Entry;
import io.tideline.history.Partition;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;

/** A topic whose segments roll every second, with a steady producer and a consumer that follows it. */
final class CleanedTopic implements AutoCloseable {
    static final int PARTITIONS = 2;

    private static final int RECORDS_PER_SECOND = 60;
    private static final Map<String, Object> PRODUCER = Map.of(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 1000);

    private final Cluster cluster;
    private final String name;
    private final RecordingWriter writer;
    private final RecordingReader reader;

    CleanedTopic(Cluster cluster, String name, Map<String, Object> settings) {
        this.cluster = cluster;
        this.name = name;
        CreatableTopic topic = Requests.withConfig(Requests.topic(name, PARTITIONS, 3), "segment.ms", "1000");
        for (Map.Entry<String, Object> setting : settings.entrySet()) {
            topic = Requests.withConfig(
                    topic, setting.getKey(), setting.getValue().toString());
        }
        cluster.topics().create(topic);
        String servers = cluster.bootstrapServers();
        boolean isCompacted = "compact".equals(settings.get("cleanup.policy"));
        writer = isCompacted
                ? RecordingWriter.ofUpdates(servers, name, PRODUCER)
                : new RecordingWriter(servers, name, PRODUCER);
        reader = new RecordingReader(servers, name, PARTITIONS, writer.history(), isCompacted ? "none" : "earliest");
        writer.writeSteadily(RECORDS_PER_SECOND);
    }

    String name() {
        return name;
    }

    List<Partition> partitions() {
        return IntStream.range(0, PARTITIONS)
                .mapToObj(index -> new Partition(name, index))
                .toList();
    }

    RecordingWriter writer() {
        return writer;
    }

    /** Checks the history against a reading that is taken while nothing is written. */
    void judge(Supplier<List<Entry<Numbered>>> reading) {
        writer.awaitProgress(0);
        writer.whilePaused(() -> writer.history().check(reading.get())).assertIntact();
    }

    void delete() {
        reader.await(1);
        writer.finish();
        reader.close();
        cluster.topics().delete(name);
    }

    @Override
    public void close() {
        writer.close();
        reader.close();
    }
}
