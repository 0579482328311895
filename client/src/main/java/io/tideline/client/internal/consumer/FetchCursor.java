package io.tideline.client.internal.consumer;

import io.tideline.client.TidelineException;
import io.tideline.client.TopicPartition;
import io.tideline.client.internal.ClientLoop;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.record.RecordBatch;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A consumer's place in one partition, for as long as it is assigned. Guarded by the {@link FetchCursors} that holds it. */
final class FetchCursor {
    /** A value of {@link #start} that means the group's committed offset. Any other is a timestamp for ListOffsets. */
    static final long COMMITTED = Long.MIN_VALUE;

    final TopicPartition partition;
    final long assignedNanos = System.nanoTime();
    final ArrayDeque<FetchedBatch> buffer = new ArrayDeque<>();
    long bufferedBytes;

    /** What to look up while there is no position. */
    long start;

    /**
     * A transaction's commit whose outcome is unknown. The group's committed offset will tell which position applies.
     */
    record UncertainCommit(FetchPosition ifCommitted, FetchPosition otherwise) {}

    @Nullable
    UncertainCommit uncertainCommit;

    /** Of the next record to return. */
    @Nullable
    FetchPosition position;

    /** The end of the buffer. */
    @Nullable
    FetchPosition fetchFrom;

    /** What an automatic commit may cover. */
    @Nullable
    FetchPosition polledPast;

    /** What the group is known to have. */
    @Nullable
    FetchPosition committed;

    /** Grows with each seek, so that what was asked or decoded before it is dropped. */
    int version;

    /** The leader epoch in which OffsetForLeaderEpoch last showed that the log holds all that was fetched. */
    int validatedEpoch = FetchPosition.NO_EPOCH;

    /** For the poll that reaches the end of the buffer. Nothing is fetched until then. */
    @Nullable
    TidelineException failure;

    @Nullable
    UUID topicId;

    /** The high watermark, or for committed reads the last stable offset. */
    long endOffset = -1;

    boolean paused;

    /**
     * Whether its next record cannot be read. Its buffer then does not drain, and must not keep others from being
     * filled.
     */
    boolean stuck;

    /**
     * Whether the epoch of its position is that of a record. Kafka's consumers also commit epochs in which none was
     * written.
     */
    boolean hasFetched;

    /** False once the partition may be another member's. */
    boolean owned = true;

    /** Whether a request about it is under way. */
    boolean busy;

    int failures;
    long retryNanos;

    /** The preferred read replica that the leader has named, and until when it is used. */
    @Nullable
    Endpoint replica;

    long replicaUntilNanos;

    FetchCursor(TopicPartition partition, long start) {
        this.partition = partition;
        this.start = start;
    }

    void moveTo(FetchPosition target) {
        dropAll();
        position = target;
        fetchFrom = target;
    }

    void lookUp(long what) {
        dropAll();
        start = what;
    }

    /** Keeps the position, and fetches from there again. */
    void refetch() {
        FetchPosition committable = polledPast;
        boolean fromARecord = !Objects.equals(position, committed);
        moveTo(Objects.requireNonNull(position));
        polledPast = committable;
        hasFetched = fromARecord;
    }

    void add(RecordBatch batch, boolean hidden) {
        buffer.add(new FetchedBatch(batch, hidden));
        hasFetched = true;
        bufferedBytes += batch.sizeInBytes();
        fetchFrom = new FetchPosition(batch.endOffset(), batch.leaderEpoch());
    }

    void dropFirst() {
        bufferedBytes -= buffer.removeFirst().batch().sizeInBytes();
    }

    boolean hasRecordsOrFailure() {
        return owned && !paused && (!buffer.isEmpty() || failure != null);
    }

    boolean canBeAsked(long nowNanos) {
        return owned && !busy && failure == null && (failures == 0 || nowNanos - retryNanos >= 0);
    }

    /** Hands the failure over to be thrown, after which what has failed is tried again. */
    TidelineException takeFailure() {
        TidelineException taken = Objects.requireNonNull(failure);
        failure = null;
        backOff(System.nanoTime());
        return taken;
    }

    void backOff(long nowNanos) {
        retryNanos = nowNanos + ClientLoop.pauseAfter(++failures).toNanos();
        replica = null;
    }

    private void dropAll() {
        version++;
        buffer.clear();
        bufferedBytes = 0;
        position = null;
        fetchFrom = null;
        polledPast = null;
        stuck = false;
        hasFetched = false;
        uncertainCommit = null;
        failure = null;
        validatedEpoch = FetchPosition.NO_EPOCH;
    }
}
