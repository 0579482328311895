package io.tideline.client.internal.producer;

import io.tideline.client.Compression;
import io.tideline.client.internal.WireTypes;
import io.tideline.protocol.record.BatchRecord;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordBatchBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Records of one partition that travel together. It is filled under its buffer's lock, and then belongs to the loop. A
 * thread that compresses it sees only its builder.
 */
final class ProducerBatch {
    private record Stamp(long producerId, short epoch, int baseSequence, boolean inTransaction) {}

    private final Compression compression;
    private final long createdNanos;
    private final List<RecordFuture> deliveries = new ArrayList<>();
    private final CompletableFuture<Void> finished;
    private @Nullable RecordBatchBuilder filling;
    private @Nullable CompletableFuture<RecordBatch> compressed;
    private @Nullable RecordBatch sealed;

    /** Applied when the batch is sealed. The halves of a split batch get their sequence numbers before that. */
    private @Nullable Stamp pendingStamp;

    /** Attempts that are under way, or that ended without a certain refusal. */
    private int uncertainAttempts;

    private int plainBytes;
    private boolean sequenced;

    ProducerBatch(Compression compression, int expectedBytes, long createdNanos) {
        this(compression, expectedBytes, createdNanos, new CompletableFuture<>());
    }

    private ProducerBatch(
            Compression compression, int expectedBytes, long createdNanos, CompletableFuture<Void> finished) {
        this.compression = compression;
        this.createdNanos = createdNanos;
        this.finished = finished;
        this.filling = new RecordBatchBuilder(expectedBytes).compression(WireTypes.typeOf(compression));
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

    List<RecordFuture> deliveries() {
        return deliveries;
    }

    /** Completes after the futures of all its records. Unlike those, it is out of users' reach. */
    CompletableFuture<Void> finished() {
        return finished;
    }

    /** Whether records can be added. */
    boolean isOpen() {
        return filling != null;
    }

    /** Whether it has to go through {@link #compressOn} before it can be sealed. */
    boolean needsCompression() {
        return isOpen() && compression != Compression.NONE;
    }

    boolean isCompressing() {
        return compressed != null && !compressed.isDone();
    }

    /** Does nothing unless it needs compression. */
    void compressOn(Executor compressor) {
        if (needsCompression()) {
            compressed = CompletableFuture.supplyAsync(Objects.requireNonNull(filling)::build, compressor);
            filling = null;
        }
    }

    /** For a batch that has failed. Its memory is no longer counted, so it must not stay queued for compression. */
    void cancelCompression() {
        if (compressed != null) {
            compressed.cancel(false);
        }
    }

    /** Only once any compression has ended. It throws if the codec did. */
    RecordBatch sealed() {
        if (sealed == null) {
            sealed = compression == Compression.NONE
                    ? Objects.requireNonNull(filling).build()
                    : Objects.requireNonNull(Objects.requireNonNull(compressed).getNow(null));
            filling = null;
        }
        if (pendingStamp != null) {
            sealed.stampProducer(pendingStamp.producerId(), pendingStamp.epoch(), pendingStamp.baseSequence());
            if (pendingStamp.inTransaction()) {
                sealed.stampTransactional();
            }
            pendingStamp = null;
        }
        return sealed;
    }

    boolean isSequenced() {
        return sequenced;
    }

    void sequence(long producerId, short epoch, int baseSequence, boolean inTransaction) {
        pendingStamp = new Stamp(producerId, epoch, baseSequence, inTransaction);
        sequenced = true;
    }

    /** For a batch that is certainly not written. */
    void unsequence() {
        sequenced = false;
        uncertainAttempts = 0;
    }

    void onSent() {

        uncertainAttempts++;
    }

    void onAttemptEnded(boolean certainlyRefused) {

        if (certainlyRefused) {
            uncertainAttempts--;
        }
    }

    boolean mayBeWritten() {
        return uncertainAttempts > 0;
    }

    /** Two batches that replace it, and keep its records' sequence numbers. */
    List<ProducerBatch> split() {
        RecordBatch whole = sealed();
        List<BatchRecord> records = whole.records();
        int half = records.size() / 2;
        List<ProducerBatch> halves = List.of(
                new ProducerBatch(compression, 0, createdNanos),
                new ProducerBatch(compression, 0, createdNanos, finished));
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
        halves.forEach(part -> part.uncertainAttempts = uncertainAttempts);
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
