package io.tideline.coordinator.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.tideline.coordinator.golden.Samples;
import io.tideline.coordinator.memory.UsageHistory;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.peer.PeerApi;
import io.tideline.protocol.peer.PeerCalls;
import io.tideline.protocol.record.Marker;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.version.ClusterVersion;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The records of the transaction topic, the markers, and each call between nodes with its answer. */
public final class TransactionSamples {
    private static final PartitionId PARTITION = new PartitionId(new UUID(1, 2), 3);
    private static final TransactionPartitions SCOPE = new TransactionPartitions(Set.of(PARTITION), 4);
    private static final ProducerIdAndEpoch HOLDER = new ProducerIdAndEpoch(5, (short) 6);
    private static final Marker MARKER = new Marker(5, (short) 6, true, 7, 8);

    private TransactionSamples() {}

    public static void of(ClusterVersion version, Samples samples) {
        for (TransactionPhase phase : TransactionPhase.values()) {
            TransactionMetadata state = new TransactionMetadata(
                    HOLDER,
                    new ProducerIdAndEpoch(7, (short) 8),
                    new ProducerIdAndEpoch(9, (short) 10),
                    phase,
                    11,
                    SCOPE,
                    12,
                    13,
                    14);
            RecordBatch batch = StoredTransaction.toBatch("till", new StoredTransaction(state, 15), 0, version);
            samples.add("state-" + phase.label(), batch.bytes());
            Map<String, StoredTransaction> read = new HashMap<>();
            batch.forEachRecord(record -> StoredTransaction.read(record, read::put));
            long firstUseMillis = version == ClusterVersion.V1 ? UsageHistory.RETURNED_MILLIS : 15;
            assertThat(read).isEqualTo(Map.of("till", new StoredTransaction(state, firstUseMillis)));
        }
        samples.add(
                "state-deleted",
                StoredTransaction.toBatch("till", null, 0, version).bytes());
        samples.add("marker-commit", MARKER.toBatch(0).bytes());
        samples.add(
                "marker-abort", new Marker(5, (short) 6, false, 7, 8).toBatch(0).bytes());

        Map<PeerApi, ByteBuffer> requests = new EnumMap<>(Map.of(
                PeerApi.VERIFY_TRANSACTION,
                        TransactionCalls.encode(new TransactionCalls.Include("till", HOLDER, SCOPE, true)),
                PeerApi.WRITE_MARKERS, TransactionCalls.encode(new TransactionCalls.Mark(MARKER, List.of(PARTITION))),
                PeerApi.CLAIM_TRANSACTIONS,
                        TransactionCalls.encode(
                                new TransactionCalls.Claim(7, List.of(new TransactionCalls.Opening(5, PARTITION))))));
        PeerCalls calls = new PeerCalls(1, Runnable::run, () -> version, (node, frame, timeoutMillis, then) -> {});
        TransactionCalls.serve(calls, new Agreeing());
        requests.forEach((api, request) -> {
            samples.add("request", ByteString.copyFrom(request.duplicate()));
            calls.ask(1, api, request, 0, answer -> samples.add("answer", ByteString.copyFrom(answer.orElseThrow())));
        });
        assertThat(requests.keySet())
                .as("the kinds of call that have a sample")
                .containsExactlyElementsOf(Stream.of(PeerApi.values())
                        .filter(api -> api.subject() == PeerApi.Subject.TRANSACTIONS && version.isAtLeast(api.since()))
                        .toList());
    }

    private static final class Agreeing implements TransactionCalls.Server {
        @Override
        public void include(TransactionCalls.Include request, Consumer<TransactionResult> reply) {
            reply.accept(new TransactionResult(ErrorCode.PRODUCER_FENCED, request.sender(), 11));
        }

        @Override
        public void mark(TransactionCalls.Mark request, Consumer<List<PartitionId>> reply) {
            reply.accept(request.partitions());
        }

        @Override
        public void claim(TransactionCalls.Claim request, Consumer<List<TransactionCalls.Opening>> reply) {
            reply.accept(request.openings());
        }
    }
}
