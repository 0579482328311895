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

    /** Each record is {@code key=value}, or a bare key for a tombstone. */
    public static RecordBatch keyed(String... records) {
        return keyed(new RecordBatchBuilder(), records);
    }

    public static RecordBatch keyed(RecordBatchBuilder builder, String... records) {
        for (String record : records) {
            String[] parts = record.split("=", 2);
            builder.add(
                    RecordBatch.NO_TIMESTAMP,
                    parts[0].getBytes(UTF_8),
                    parts.length == 1 ? null : parts[1].getBytes(UTF_8));
        }
        return builder.build();
    }

    public static RecordBatch stamped(long timestamp, String value) {
        return new RecordBatchBuilder()
                .add(timestamp, null, value.getBytes(UTF_8))
                .build();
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
