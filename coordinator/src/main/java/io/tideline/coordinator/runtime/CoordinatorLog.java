package io.tideline.coordinator.runtime;

import io.tideline.log.replication.AppendResult;
import io.tideline.log.replication.Leader;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.ThreadOwner;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordBatchBuilder;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Writes a coordinator's records to its partition and reports when they commit. It lasts for one leader epoch. Owned by
 * the shard's loop.
 */
public final class CoordinatorLog {
    /** How long a request waits for a commit. The client then retries, which is safe for every coordinator request. */
    public static final long WAIT_MILLIS = 5_000;

    private static final int BATCH_BYTES = 1 << 20;

    /** The result of a write. */
    public enum Outcome {
        DONE(ErrorCode.NONE),
        NOT_DONE(ErrorCode.COORDINATOR_NOT_AVAILABLE),
        /** The records were appended, and may still commit. */
        UNKNOWN(ErrorCode.REQUEST_TIMED_OUT);

        public final ErrorCode error;

        Outcome(ErrorCode error) {
            this.error = error;
        }
    }

    private record Uncommitted(long endOffset, Runnable onCommitted) {}

    private record Unanswered(long endOffset, long dueMillis, Consumer<Outcome> reply) {}

    private final Leader leader;
    private final CoordinatorContext host;
    private final ThreadOwner owner;
    private final Queue<Uncommitted> uncommitted = new ArrayDeque<>();
    private final Queue<Unanswered> unanswered = new ArrayDeque<>();
    private long nowMillis;

    CoordinatorLog(Leader leader, CoordinatorContext host, ThreadOwner owner) {
        this.leader = leader;
        this.host = host;
        this.owner = owner;
    }

    /** Returns whether the batch was appended. */
    public boolean append(RecordBatch batch) {
        owner.check();
        return !leader.hasEnded() && leader.append(batch, true) instanceof AppendResult.Appended;
    }

    /**
     * Appends one or more records, and replies within {@link #WAIT_MILLIS}, as counted by {@link #tick}.
     *
     * @param onCommitted runs in log order once the records are durable on every in-sync replica, even if the reply has
     *     timed out by then
     * @return whether the records were appended. If not, {@code reply} has already been called.
     */
    public boolean write(List<CoordinatorRecord> records, Runnable onCommitted, Consumer<Outcome> reply) {
        return write(records, null, onCommitted, reply);
    }

    /** The same. With a {@code writer}, the records are part of that producer's transaction. */
    public boolean write(
            List<CoordinatorRecord> records,
            @Nullable TransactionalWriter writer,
            Runnable onCommitted,
            Consumer<Outcome> reply) {
        Invariant.check(!records.isEmpty(), "a coordinator wrote no records");
        Iterator<CoordinatorRecord> left = records.iterator();
        if (!append(nextBatch(left, writer))) {
            reply.accept(Outcome.NOT_DONE);
            return false;
        }
        while (left.hasNext()) {
            leader.appendOwn(nextBatch(left, writer));
        }
        uncommitted.add(new Uncommitted(position(), onCommitted));
        unanswered.add(new Unanswered(position(), nowMillis + WAIT_MILLIS, reply));
        return true;
    }

    /** The offset that the next record will get. */
    public long position() {
        return leader.log().state().endOffset();
    }

    /**
     * Runs a task, in log order, once everything below {@code endOffset} is committed. It never runs if the leadership
     * ends first.
     */
    public void whenCommitted(long endOffset, Runnable task) {
        owner.check();
        Invariant.check(endOffset <= position(), "a coordinator waits for records that it has not written");
        if (endOffset <= leader.log().state().highWatermark()) {
            task.run();
        } else {
            uncommitted.add(new Uncommitted(position(), task));
        }
    }

    /** Calls back once, with true if no later leader can have committed anything by the time of this call. */
    public void confirmLeadership(Consumer<Boolean> then) {
        owner.check();
        if (leader.hasEnded()) {
            then.accept(false);
        } else {
            leader.confirm(then);
        }
    }

    public void tick(long elapsedMillis) {
        owner.check();
        nowMillis += elapsedMillis;
        answer(write -> write.dueMillis() <= nowMillis, Outcome.UNKNOWN);
    }

    /** Whether any write is still waiting for its reply. */
    public boolean isWaiting() {
        return !unanswered.isEmpty();
    }

    /** Completes writes. Call it when the high watermark has moved or the leadership has ended. */
    void review() {
        long highWatermark = leader.log().state().highWatermark();
        while (!uncommitted.isEmpty() && uncommitted.element().endOffset() <= highWatermark) {
            uncommitted.remove().onCommitted().run();
        }
        answer(write -> write.endOffset() <= highWatermark, Outcome.DONE);
        answer(write -> leader.hasEnded(), Outcome.UNKNOWN);
    }

    private void answer(Predicate<Unanswered> test, Outcome outcome) {
        while (!unanswered.isEmpty() && test.test(unanswered.element())) {
            unanswered.remove().reply().accept(outcome);
        }
    }

    private RecordBatch nextBatch(Iterator<CoordinatorRecord> records, @Nullable TransactionalWriter writer) {
        RecordBatchBuilder batch = new RecordBatchBuilder();
        long timestamp = host.nowMillis();
        for (int bytes = 0; records.hasNext() && bytes < BATCH_BYTES; ) {
            CoordinatorRecord record = records.next();
            batch.add(timestamp, record.key(), record.value(), record.headers());
            bytes += record.sizeBytes();
        }
        if (writer == null) {
            return batch.build();
        }
        RecordBatch built =
                batch.producer(writer.producerId(), writer.epoch(), -1).build();
        built.stampTransactional();
        return built;
    }
}
