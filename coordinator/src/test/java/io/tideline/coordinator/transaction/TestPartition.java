package io.tideline.coordinator.transaction;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.coordinator.group.CoordinatorNode;
import io.tideline.log.fake.Batches;
import io.tideline.log.replication.AppendResult;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.log.store.ReplicaLog;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.record.Marker;
import io.tideline.protocol.record.RecordBatch;
import java.util.ArrayList;
import java.util.List;

/** A partition of "orders", as a test looks at it. It has one replica, so whatever is synced is committed. */
final class TestPartition {
    final PartitionId id;

    private final CoordinatorNode node;

    TestPartition(CoordinatorNode node, int index) {
        this.node = node;
        this.id = new PartitionId(node.image().topic("orders").orElseThrow().id(), index);
    }

    /** Appends a transactional record, without asking any coordinator. */
    ErrorCode append(ProducerIdAndEpoch producer, int sequence, String value) {
        RecordBatch batch = Batches.sequenced(producer.id(), producer.epoch(), sequence, value);
        batch.stampTransactional();
        return node.replicas.leader(id).append(batch, true) instanceof AppendResult.Refused refused
                ? refused.refusal().error()
                : ErrorCode.NONE;
    }

    /** Every batch: the value of a record, or "COMMIT" or "ABORT" for a marker. */
    List<String> contents() {
        List<String> contents = new ArrayList<>();
        ReplicaLog log = log();
        for (long offset = 0; offset < log.state().endOffset(); ) {
            Records records =
                    node.life.read(log, new ReadRange(offset, log.state().endOffset(), 1 << 20, true));
            RecordBatch.split(records.bytes()).forEach(batch -> contents.add(describe(batch)));
            offset = records.endOffset();
            records.bytes().release();
        }
        return contents;
    }

    /** Whether the last stable offset holds back consumers with {@code read_committed}. */
    boolean hasOpenTransaction() {
        return log().state().lastStableOffset() < log().state().endOffset();
    }

    private ReplicaLog log() {
        return node.replicas.leader(id).log();
    }

    private static String describe(RecordBatch batch) {
        if (batch.isControl()) {
            return Marker.of(batch).commits() ? "COMMIT" : "ABORT";
        }
        return new String(batch.records().get(0).value(), UTF_8);
    }
}
