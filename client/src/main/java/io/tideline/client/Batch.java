package io.tideline.client;

import io.tideline.protocol.record.BatchRecord;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordBatchBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Records of one partition that travel together. It is filled under its buffer's lock, and then belongs to the loop. */
final class Batch {
    private final Compression compression;
    private final long createdNanos;
    private final List<Delivery> deliveries = new ArrayList<>();
    private final CompletableFuture<Void> finished;
    private @Nullable RecordBatchBuilder filling;
    private @Nullable RecordBatch sealed;

    /** Attempts that are under way, or that ended without a certain refusal. */
    private int doubtfulAttempts;

    private int plainBytes;
    private boolean sequenced;

    Batch(Compression compression, int expectedBytes, long createdNanos) {
        this(compression, expectedBytes, createdNanos, new CompletableFuture<>());
    }

    private Batch(Compression compression, int expectedBytes, long createdNanos, CompletableFuture<Void> finished) {
        this.compression = compression;
        this.createdNanos = createdNanos;
        this.finished = finished;
        this.filling = new RecordBatchBuilder(expectedBytes).compression(compression.toWire());
    }

    void add(SerializedRecord record) {
        plainBytes = Objects.requireNonNull(filling)
                .add(record.delivery().timestampMillis(), record.key(), record.value(), record.headers())
                .sizeInBytes();
        deliveries.add(record.delivery());
    }

    /** Before compression. */
    int plainBytes() {
        return plainBytes;
    }

    long createdNanos() {
        return createdNanos;
    }

    List<Delivery> deliveries() {
        return deliveries;
    }

    /** Completes after the futures of all its records. Unlike those, it is out of users' reach. */
    CompletableFuture<Void> finished() {
        return finished;
    }

    /** Compresses it on the first call. */
    RecordBatch sealed() {
        if (sealed == null) {
            sealed = Objects.requireNonNull(filling).build();
            filling = null;
        }
        return sealed;
    }

    boolean isSequenced() {
        return sequenced;
    }

    void sequence(long producerId, short epoch, int baseSequence, boolean inTransaction) {
        sealed().stampProducer(producerId, epoch, baseSequence);
        if (inTransaction) {
            sealed().stampTransactional();
        }
        sequenced = true;
    }

    /** For a batch that is certainly not written. */
    void unsequence() {
        sequenced = false;
        doubtfulAttempts = 0;
    }

    void onSent() {

        doubtfulAttempts++;
    }

    void onAttemptEnded(boolean certainlyRefused) {

        if (certainlyRefused) {
            doubtfulAttempts--;
        }
    }

    boolean mayBeWritten() {
        return doubtfulAttempts > 0;
    }

    /** Two that take its place, with the same sequence numbers. */
    List<Batch> split() {
        RecordBatch whole = sealed();
        List<BatchRecord> records = whole.records();
        int half = records.size() / 2;
        List<Batch> halves =
                List.of(new Batch(compression, 0, createdNanos), new Batch(compression, 0, createdNanos, finished));
        for (int i = 0; i < records.size(); i++) {
            BatchRecord record = records.get(i);
            halves.get(i < half ? 0 : 1)
                    .add(new SerializedRecord(
                            record.key(),
                            record.value(),
                            record.headers(),
                            SerializedRecord.ANY_PARTITION,
                            deliveries.get(i)));
        }
        halves.forEach(part -> part.doubtfulAttempts = doubtfulAttempts);
        if (sequenced) {
            halves.get(0)
                    .sequence(whole.producerId(), whole.producerEpoch(), whole.baseSequence(), whole.isTransactional());
            halves.get(1)
                    .sequence(
                            whole.producerId(),
                            whole.producerEpoch(),
                            (whole.baseSequence() + half) & Integer.MAX_VALUE,
                            whole.isTransactional());
        }
        return halves;
    }
}
