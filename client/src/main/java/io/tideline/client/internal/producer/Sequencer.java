package io.tideline.client.internal.producer;

import io.tideline.client.internal.ProducerIdentity;
import io.tideline.protocol.record.RecordBatch;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives the batches of one partition their sequence numbers, so that its leader can tell a retry from a new batch. A
 * numbered batch that fails for good leaves a gap, which only a new epoch gets past. Each partition has its own epoch.
 * Owned by the loop.
 */
final class Sequencer {
    private enum Gap {
        NONE,
        /** The failed batch may have been written, and so may those after it. */
        POSSIBLE,
        CERTAIN
    }

    /** A leader forgets a quiet producer, though not nearly as soon as this. */
    private static final long REMEMBERED_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final Supplier<@Nullable ProducerIdentity> currentId;
    private final LongConsumer retireId;

    /** The epoch is then the coordinator's to move, and a gap dooms the transaction. */
    private final boolean inTransaction;

    private long producerId = RecordBatch.NO_PRODUCER_ID;
    private short epoch;
    private int next;
    private Gap gap = Gap.NONE;
    private boolean known;
    private long acknowledgedNanos;

    Sequencer(Supplier<@Nullable ProducerIdentity> currentId, LongConsumer retireId, boolean inTransaction) {
        this.inTransaction = inTransaction;
        this.currentId = currentId;
        this.retireId = retireId;
    }

    /**
     * Whether a batch may be sent while others are under way. A leader takes any number from a producer that it does not
     * know, so until it has taken one, the second batch could overtake a first that was refused.
     */
    boolean allowsOverlap(long nowNanos) {
        return gap == Gap.NONE && known && nowNanos - acknowledgedNanos < REMEMBERED_NANOS;
    }

    /** To be called with nothing under way. Returns false while there is no id to number with. */
    boolean prepare(List<ProducerBatch> unfinished) {
        // A batch that may be in the log must be retried with its old sequence number, or it could be written twice. If
        // the first is not in the log, none after it is.
        if (gap == Gap.CERTAIN
                || (gap == Gap.POSSIBLE
                        && (unfinished.isEmpty() || !unfinished.get(0).mayBeWritten()))) {
            unfinished.forEach(ProducerBatch::unsequence);
            startEpoch();
        }
        if (producerId == RecordBatch.NO_PRODUCER_ID) {
            ProducerIdentity id = currentId.get();
            if (id == null) {
                return false;
            }
            producerId = id.id();
            epoch = id.epoch();
        }
        return true;
    }

    void number(ProducerBatch batch) {
        if (!batch.isSequenced()) {
            batch.sequence(producerId, epoch, next, inTransaction);
            next = (next + batch.deliveries().size()) & Integer.MAX_VALUE;
        }
    }

    void onAcknowledged(long nowNanos) {
        known = true;
        acknowledgedNanos = nowNanos;
    }

    /** The oldest batch will not be sent again. */
    void onAbandoned(ProducerBatch batch) {
        if (!inTransaction && batch.isSequenced() && gap != Gap.CERTAIN) {
            gap = batch.mayBeWritten() ? Gap.POSSIBLE : Gap.CERTAIN;
        }
    }

    /** The leader expects another number than the oldest batch's. Returns whether that can be numbered anew. */
    boolean onOutOfOrder(ProducerBatch batch) {
        if (!inTransaction && !batch.mayBeWritten()) {
            gap = Gap.CERTAIN;
        }
        return gap == Gap.CERTAIN;
    }

    private void startEpoch() {
        gap = Gap.NONE;
        known = false;
        next = 0;
        if (epoch < Short.MAX_VALUE - 1) {
            epoch++;
        } else {
            retireId.accept(producerId);
            producerId = RecordBatch.NO_PRODUCER_ID;
        }
    }
}
