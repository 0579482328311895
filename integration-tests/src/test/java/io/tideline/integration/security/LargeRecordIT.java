package io.tideline.integration.security;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.process.Wait;
import io.tideline.harness.process.Workspace;
import io.tideline.harness.wire.Frames;
import io.tideline.harness.wire.Requests;
import io.tideline.harness.wire.WireConnection;
import io.tideline.integration.fixture.Batches;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.RequestHeaderData;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** More readers of one 50 MB record than a node with the smallest default heap has memory for. */
@ExtendWith(WorkspaceExtension.class)
@TidelineOnly("It is about Tideline's limits")
@Slow
class LargeRecordIT {
    private static final int RECORD_BYTES = 50_000_000;

    private final List<Reader> readers = new ArrayList<>();

    @AfterEach
    void hangUp() throws IOException {
        for (Reader reader : readers) {
            reader.socket.close();
        }
    }

    @ParameterizedTest(name = "from disk: {0}")
    @ValueSource(booleans = {false, true})
    void eightSlowReadersAllFinishAndOthersAreServedMeanwhile(boolean fromDisk, Workspace workspace)
            throws IOException {
        Cluster cluster = Cluster.start(
                new TidelineDistribution("-Xmx512m -XX:MaxDirectMemorySize=1g"), ClusterSpec.ofNodes(1), workspace);
        ClusterNode node = cluster.node(1);
        RawPartition small = RawPartition.create(cluster, Requests.topic("small", 1, 1));
        RawPartition large = RawPartition.create(
                cluster, Requests.withConfig(Requests.topic("large", 1, 1), "max.message.bytes", "60000000"));
        large.append(Batches.batch("x".repeat(RECORD_BYTES)));
        small.append(Batches.batch("first"));
        if (fromDisk) {
            // A node keeps 64 MiB of recent batches in memory.
            IntStream.range(0, 70).forEach(any -> large.append(Batches.batch("x".repeat(1_000_000))));
        }

        try (WireConnection longPoll = node.connect()) {
            RequestHeaderData poll = longPoll.send(
                    small.fetchRequest(0).setMinBytes(1 << 20).setMaxWaitMs(600_000), RawPartition.FETCH_VERSION);
            waitFor("the long poll to hold a record")
                    .until(() -> TidelineDistribution.metric(node, "tideline_listener_fetch_memory_bytes") > 0);
            while (readers.size() < 8) {
                readers.add(new Reader(large));
            }

            waitFor("six readers to wait").until(() -> {
                readSome(256 << 10);
                return TidelineDistribution.metric(node, "tideline_listener_fetch_waiting") == 6;
            });
            assertThat(Batches.values(RawPartition.only(longPoll.receive(poll, FetchResponseData.class))))
                    .containsExactly("first");
        }
        assertThat(Batches.values(small.fetch(small.append(Batches.batch("second")))))
                .containsExactly("second");
        waitFor("a reader to be told to ask again").until(() -> {
            readSome(64 << 10);
            return readers.stream().anyMatch(reader -> reader.fetches > 1);
        });
        waitFor("all readers to have the record").until(() -> {
            readSome(RECORD_BYTES);
            return readers.stream().allMatch(Reader::isDone);
        });

        assertThat(TidelineDistribution.metric(node, "tideline_listener_closed_total"))
                .isZero();
        waitFor("the memory to be given back")
                .until(() -> TidelineDistribution.metric(node, "tideline_listener_memory_bytes") == 0);
    }

    private void readSome(int bytes) throws IOException {
        for (Reader reader : readers) {
            reader.readSome(bytes);
        }
    }

    /** Fetches until it has the record, on one connection, so that being closed fails the test. */
    private static final class Reader {
        private final Socket socket = new Socket();
        private final DataInputStream input;
        private final byte[] request;
        private int fetches;
        private int bytesLeft = -1;

        Reader(RawPartition partition) throws IOException {
            FetchRequestData fetch = partition.fetchRequest(0);
            RequestHeaderData header = new RequestHeaderData()
                    .setRequestApiKey(fetch.apiKey())
                    .setRequestApiVersion((short) RawPartition.FETCH_VERSION);
            request = Frames.frame(Frames.encode(header), Frames.encode(fetch, RawPartition.FETCH_VERSION));
            socket.setReceiveBufferSize(128 << 10);
            socket.setSoTimeout((int) Wait.LIMIT.toMillis());
            socket.connect(new InetSocketAddress(
                    partition.node().layout().host(),
                    partition.node().layout().ports().client()));
            input = new DataInputStream(socket.getInputStream());
            ask();
        }

        boolean isDone() {
            return bytesLeft == 0;
        }

        void readSome(int bytes) throws IOException {
            if (bytesLeft < 0 && input.available() > 0) {
                int length = input.readInt();
                if (length > RECORD_BYTES) {
                    bytesLeft = length;
                } else {
                    input.skipNBytes(length);
                    ask();
                }
            }
            if (bytesLeft > 0) {
                int step = Math.min(bytes, bytesLeft);
                input.readFully(new byte[step]);
                bytesLeft -= step;
            }
        }

        private void ask() throws IOException {
            fetches++;
            socket.getOutputStream().write(request);
        }
    }
}
