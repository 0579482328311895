package io.tideline.log.fake;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.log.store.ReplicaLog;
import io.tideline.log.store.ReplicaName;
import io.tideline.log.store.SegmentLimits;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordBatchBuilder;
import java.util.UUID;

/** Short ways to make test data. */
public final class Batches {
    public static final SegmentLimits SEGMENTS = new SegmentLimits(100_000, Long.MAX_VALUE);

    private Batches() {}

    public static ReplicaName orders(int partition) {
        return new ReplicaName("orders", new PartitionId(new UUID(1, 1), partition));
    }

    public static RecordBatch of(String... values) {
        return fill(new RecordBatchBuilder(), values);
    }

    public static RecordBatch sequenced(long producerId, int producerEpoch, int sequence, String... values) {
        return fill(new RecordBatchBuilder().producer(producerId, producerEpoch, sequence), values);
    }

    public static String padded(String value, int length) {
        return value + ".".repeat(Math.max(0, length - value.length()));
    }

    public static void append(ReplicaLog log, int leaderEpoch, RecordBatch batch) {
        batch.assign(log.state().endOffset(), leaderEpoch);
        log.append(batch, SEGMENTS);
    }

    private static RecordBatch fill(RecordBatchBuilder builder, String... values) {
        for (String value : values) {
            builder.add(1_000, null, value.getBytes(UTF_8));
        }
        return builder.build();
    }
}
