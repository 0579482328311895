package io.tideline.integration.conformance.node;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.RawPartition.ACKS_ALL;
import static io.tideline.integration.fixture.RawPartition.PRODUCE_VERSION;
import static io.tideline.integration.fixture.RawPartition.only;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.wire.Frames;
import io.tideline.harness.wire.Requests;
import io.tideline.harness.wire.WireConnection;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.TidelineOnly;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A bad frame costs its sender the connection, and nobody else anything. The node is alone, so its log is quiet. */
class BadFrameIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.ofProcesses(ClusterSpec.ofNodes(1));

    private static final int HUGE = 400_000_000;

    private static RawPartition partition;

    @BeforeAll
    static void createTopic(Cluster cluster) {
        partition = RawPartition.create(cluster, Requests.topic("bystander", 1, 1));
        partition.append(batch("before"));
    }

    static List<Named<byte[]>> badFrames() {
        byte[] produce = Frames.encode(partition.produceRequest(ACKS_ALL, batch("never stored")), 3);
        byte[] hugeVarint = {(byte) 0xff, (byte) 0xff, (byte) 0xff, (byte) 0x7f};
        return List.of(
                Named.of("a negative length", int32(-5)),
                Named.of("a length of zero", int32(0)),
                Named.of("a length above the limit", int32(HUGE)),
                Named.of("the greatest length", int32(Integer.MAX_VALUE)),
                Named.of("an HTTP request", "GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8)),
                Named.of("a header cut short", Frames.frame(new byte[] {0, 3, 0})),
                Named.of("an unknown API", Frames.frame(header(9999, 0, 1))),
                Named.of("a version that is too new", Frames.frame(header(ApiKeys.METADATA.id, 99, 2), new byte[4])),
                Named.of(
                        "a version that is advertised but not served",
                        Frames.frame(header(ApiKeys.PRODUCE.id, 2, 1), produce)),
                Named.of(
                        "an array longer than its frame", Frames.frame(header(ApiKeys.METADATA.id, 1, 1), int32(HUGE))),
                Named.of(
                        "a compact array longer than its frame",
                        Frames.frame(header(ApiKeys.METADATA.id, 12, 2), hugeVarint)),
                Named.of(
                        "a string longer than its frame",
                        Frames.frame(header(ApiKeys.METADATA.id, 1, 1), int32(1), new byte[] {0x7f, 0x00, 'a'})),
                Named.of(
                        "records longer than their frame",
                        Frames.frame(header(ApiKeys.PRODUCE.id, 3, 1), Arrays.copyOf(produce, produce.length - 1))));
    }

    @ParameterizedTest
    @MethodSource("badFrames")
    void closesThatConnectionAloneAndChangesNothing(byte[] frame) {
        long end = partition.endOffset();
        try (WireConnection bystander = partition.node().connect()) {
            sendAndSeeClosed(frame);

            ProduceRequestData next = partition.produceRequest(ACKS_ALL, batch("after"));
            assertThat(only(bystander.call(next, PRODUCE_VERSION, ProduceResponseData.class))
                            .baseOffset())
                    .isEqualTo(end);
        }
    }

    @ParameterizedTest
    @MethodSource("badFrames")
    @TidelineOnly("Kafka logs stack traces")
    void costsOneLogLineAndLittleMemory(byte[] frame) {
        long residentBefore = partition.node().process().residentBytes();

        assertThat(linesLoggedFor(frame)).hasSize(1);

        assertThat(partition.node().process().residentBytes() - residentBefore).isLessThan(HUGE / 4);
    }

    @Test
    @TidelineOnly("Kafka does not log the client id")
    void refusalIsLoggedWithKeyVersionAndClientId() {
        assertThat(linesLoggedFor(Frames.frame(header(ApiKeys.METADATA.id, 99, 2), new byte[4])))
                .singleElement(InstanceOfAssertFactories.STRING)
                .containsPattern("(?i)metadata|key\\W+3\\b")
                .containsPattern("(?i)(v|version\\W+)99\\b")
                .contains("confused-client");
    }

    private static List<String> linesLoggedFor(byte[] frame) {
        ChildProcess process = partition.node().process();
        int before = process.output().size();
        sendAndSeeClosed(frame);
        // The log must hold still for a moment, or a second line could arrive after the count.
        AtomicInteger lastCount = new AtomicInteger(before);
        return waitFor("the refusal to be logged")
                .during(Duration.ofMillis(100))
                .until(
                        () -> process.output().stream().skip(before).toList(),
                        lines -> lastCount.getAndSet(lines.size()) == lines.size() && !lines.isEmpty());
    }

    private static void sendAndSeeClosed(byte[] frame) {
        try (WireConnection connection = partition.node().connect()) {
            connection.sendBytes(frame);
            assertThat(connection.isClosedByNode()).isTrue();
        }
    }

    private static byte[] header(int apiKey, int version, int headerVersion) {
        RequestHeaderData header = new RequestHeaderData()
                .setRequestApiKey((short) apiKey)
                .setRequestApiVersion((short) version)
                .setClientId("confused-client");
        return Frames.encode(header, headerVersion);
    }

    private static byte[] int32(int value) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(value).array();
    }
}
