package io.tideline.integration.faults;

import static io.tideline.harness.wire.Requests.topic;
import static io.tideline.harness.wire.Requests.withConfig;
import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.Batches.idempotentBatch;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.history.RecordingWriter;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Slow
class RestartIT {
    /** Leaders stay where a restart has put them, since raw requests do not follow one that moves. */
    @RegisterExtension
    static final ClusterExtension CLUSTER =
            ClusterExtension.ofProcesses(ClusterSpec.ofNodes(3).with("auto.leader.rebalance.enable", false));

    @Test
    void everythingIsThereAfterAllNodesAreStopped(Cluster cluster) {
        restartAllAndReadBack(cluster, ClusterNode::stop);
    }

    @Test
    void everythingIsThereAfterAllNodesAreKilled(Cluster cluster) {
        restartAllAndReadBack(cluster, ClusterNode::kill);
    }

    @Test
    @TidelineOnly("Kafka lays out its folders differently")
    void sigtermLeavesSegmentsThatKafkaReadsWhole(Cluster cluster) throws IOException {
        RawPartition partition = RawPartition.create(cluster);
        List<String> written = new ArrayList<>();
        for (CompressionType codec : CompressionType.values()) {
            String[] values = {"short " + codec, codec.name.repeat(3000)};
            partition.append(batch(Compression.of(codec).build(), values));
            written.addAll(List.of(values));
        }

        cluster.nodes().forEach(ClusterNode::stop);

        for (ClusterNode node : cluster.nodes()) {
            Path topicFolder = node.layout().disk().resolve("topics").resolve(partition.topic());
            assertThat(readSegments(topicFolder)).as("%s", node).isEqualTo(written);
        }
    }

    private static void restartAllAndReadBack(Cluster cluster, Consumer<ClusterNode> end) {
        String topic = Names.fresh("durable");
        cluster.topics().create(withConfig(topic(topic, 6, 3), "min.insync.replicas", "2"));
        RawPartition limited = RawPartition.create(cluster, "max.message.bytes", "1000");
        MemoryRecords retried = idempotentBatch(4711, 0, 0, "once");
        limited.append(retried);
        try (RecordingWriter writer = new RecordingWriter(cluster.bootstrapServers(), topic)) {
            writer.write(3000);

            cluster.nodes().forEach(end);
            cluster.heal();
            cluster.topics().awaitFullIsr(topic);

            writer.write(3000);
            writer.readBack().assertIntact();
        }

        cluster.topics().awaitFullIsr(limited.topic());
        RawPartition restarted = limited.on(cluster.topics().leader(limited.topic(), 0));
        assertThat(restarted.append(retried))
                .as("the producer's state survives")
                .isZero();
        assertThatError(restarted.produce(batch("x".repeat(1000))).errorCode())
                .as("the topic's config survives")
                .isEqualTo(Errors.MESSAGE_TOO_LARGE);
    }

    /** The values of a topic's only partition, from files that must hold whole, valid, gapless batches and no more. */
    private static List<String> readSegments(Path topicFolder) throws IOException {
        List<Path> segments;
        try (Stream<Path> files = Files.walk(topicFolder)) {
            segments = files.filter(file -> file.toString().endsWith(".log"))
                    .sorted(Comparator.comparingLong(RestartIT::baseOffset))
                    .toList();
        }
        List<String> values = new ArrayList<>();
        for (Path segment : segments) {
            assertThat(topicFolder.relativize(segment).toString()).matches("[\\w-]+-0/\\d+\\.log");
            assertThat(baseOffset(segment)).isEqualTo(values.size());
            MemoryRecords records = MemoryRecords.readableRecords(ByteBuffer.wrap(Files.readAllBytes(segment)));
            assertThat(records.validBytes()).isEqualTo(records.sizeInBytes());
            records.batches().forEach(RecordBatch::ensureValid);
            records.records().forEach(record -> {
                assertThat(record.offset()).isEqualTo(values.size());
                values.add(Utils.utf8(record.value()));
            });
        }
        return values;
    }

    private static long baseOffset(Path segment) {
        return Long.parseLong(segment.getFileName().toString().replace(".log", ""));
    }
}
