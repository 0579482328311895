package io.tideline.integration.security;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.history.BackgroundLoop;
import io.tideline.harness.process.Workspace;
import io.tideline.harness.wire.Frames;
import io.tideline.harness.wire.Requests;
import io.tideline.harness.wire.WireConnection;
import io.tideline.integration.fixture.Batches;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** One small node, and clients that would each take all of it. */
@ExtendWith(WorkspaceExtension.class)
@TidelineOnly("It is about Tideline's limits")
class CrowdIT {
    private static final String SMALL = "-Xmx256m -XX:MaxDirectMemorySize=256m -XX:TieredStopAtLevel=1";
    private static final int ZSTD = 4;

    private final List<WireConnection> crowd = new ArrayList<>();

    @AfterEach
    void disperse() {
        crowd.forEach(WireConnection::close);
    }

    @Test
    void goodClientIsServedThroughout(Workspace workspace) {
        Cluster cluster = Cluster.start(new TidelineDistribution(SMALL), ClusterSpec.ofNodes(1), workspace);
        ClusterNode node = cluster.node(1);
        RawPartition bulk = RawPartition.create(cluster, Requests.topic("bulk", 1, 1));
        IntStream.range(0, 20).forEach(any -> bulk.append(Batches.batch("x".repeat(1_000_000))));
        RawPartition good = RawPartition.create(cluster, Requests.topic("good", 1, 1));
        AtomicInteger served = new AtomicInteger();

        // It never tries again, so a single refusal or closed connection fails the test.
        try (BackgroundLoop client = new BackgroundLoop("good", Duration.ofMillis(10), () -> {
            String value = served.get() + "x".repeat(100_000);
            assertThat(Batches.values(good.fetch(good.append(Batches.batch(value)))))
                    .containsExactly(value);
            served.incrementAndGet();
        })) {
            List<WireConnection> idle =
                    Stream.generate(() -> join(node)).limit(2_000).toList();
            IntStream.range(0, 50).forEach(any -> fetchAndNeverRead(join(node), bulk));
            byte[] start = startOfARequest(bulk);
            IntStream.range(0, 200).forEach(any -> sendUnlessClosed(join(node), start));
            assertThatError(bulk.produce(inflatingToGigabytes()).errorCode()).isEqualTo(Errors.MESSAGE_TOO_LARGE);

            int before = served.get();
            waitFor("the good client to go on")
                    .failFast(client::requireNoFailure)
                    .until(() -> served.get() > before + 20);
            assertThat(idle.get(0)
                            .call(Requests.metadata(), 12, MetadataResponseData.class)
                            .brokers())
                    .hasSize(1);
            assertThat(TidelineDistribution.metric(node, "tideline_listener_connections"))
                    .isGreaterThan(2_000);
        }

        cluster.requireNoCrash();
        assertThat(node.process().output())
                .noneMatch(line -> line.contains("ERROR"))
                .anyMatch(line -> line.contains("short of memory for clients"));
        disperse();
        waitFor("the memory to be given back")
                .until(() -> TidelineDistribution.metric(node, "tideline_listener_memory_bytes") == 0);
    }

    private WireConnection join(ClusterNode node) {
        crowd.add(node.connect());
        return crowd.get(crowd.size() - 1);
    }

    private static void fetchAndNeverRead(WireConnection connection, RawPartition partition) {
        FetchRequestData request = partition.fetchRequest(0);
        RawPartition.only(request).setPartitionMaxBytes(Integer.MAX_VALUE);
        // Enough to fill the sockets' own buffers, however little each brings.
        byte[] one = Frames.frame(
                Frames.encode(connection.nextHeader(request, RawPartition.FETCH_VERSION)),
                Frames.encode(request, RawPartition.FETCH_VERSION));
        sendUnlessClosed(connection, repeated(one, 20));
    }

    private static byte[] startOfARequest(RawPartition partition) {
        try (WireConnection connection = partition.node().connect()) {
            byte[] header = Frames.encode(connection.nextHeader(
                    partition.produceRequest(1, Batches.batch("any")), RawPartition.PRODUCE_VERSION));
            return ByteBuffer.allocate(3 << 20).putInt(30 << 20).put(header).array();
        }
    }

    private static void sendUnlessClosed(WireConnection connection, byte[] bytes) {
        try {
            connection.sendBytes(bytes);
        } catch (UncheckedIOException closed) {
            assertThat(connection.isClosedByNode()).isTrue();
        }
    }

    /** 32 frames of 128 MiB each. */
    private static MemoryRecords inflatingToGigabytes() {
        SimpleRecord[] records = new SimpleRecord[128];
        Arrays.fill(records, new SimpleRecord(new byte[1 << 20]));
        MemoryRecords part = MemoryRecords.withRecords(Compression.zstd().build(), records);
        return Batches.withPayload(part, ZSTD, repeated(Batches.payload(part), 32));
    }

    private static byte[] repeated(byte[] bytes, int times) {
        ByteBuffer all = ByteBuffer.allocate(times * bytes.length);
        IntStream.range(0, times).forEach(any -> all.put(bytes));
        return all.array();
    }
}
