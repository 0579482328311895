package io.tideline.coordinator.runtime;

import io.tideline.log.replication.AppendResult;
import io.tideline.log.replication.Leader;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordBatchBuilder;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes to one partition of an internal topic, for as long as one leadership of it lasts. Owned by the shard's loop. */
public final class CoordinatorLog {
    /** Clients repeat a request that has waited this long, and each is safe to repeat. */
    public static final long WAIT_MILLIS = 5_000;

    private static final int BATCH_BYTES = 1 << 20;

    /** How a write has ended. */
    public enum Outcome {
        DONE(ErrorCode.NONE),
        NOT_DONE(ErrorCode.COORDINATOR_NOT_AVAILABLE),
        /** It may yet commit. */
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
    private final Queue<Uncommitted> uncommitted = new ArrayDeque<>();
    private final Queue<Unanswered> unanswered = new ArrayDeque<>();
    private long nowMillis;

    CoordinatorLog(Leader leader, CoordinatorContext host) {
        this.leader = leader;
        this.host = host;
    }

    /** Returns whether the log has taken the batch. */
    public boolean append(RecordBatch batch) {
        return !leader.hasEnded() && leader.append(batch, true) instanceof AppendResult.Appended;
    }

    /**
     * Appends at least one record, and replies within {@link #WAIT_MILLIS} of {@linkplain #tick ticks}.
     *
     * @param onCommitted run in the log's order once they are durable on every in-sync replica, even if the reply has
     *     given up by then
     * @return whether they were appended. If not, the reply has been given.
     */
    public boolean write(List<CoordinatorRecord> records, Runnable onCommitted, Consumer<Outcome> reply) {
        return write(records, null, onCommitted, reply);
    }

    /** The same, and with a writer as a part of its transaction. */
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

    /** Runs a task, in the log's order, once all below that offset is committed. It never runs if the leadership ends first. */
    public void whenCommitted(long endOffset, Runnable task) {
        Invariant.check(endOffset <= position(), "a coordinator waits for records that it has not written");
        if (endOffset <= leader.log().state().highWatermark()) {
            task.run();
        } else {
            uncommitted.add(new Uncommitted(position(), task));
        }
    }

    /** Calls back once, with whether it is certain that no later leader had committed anything at the time of this call. */
    public void confirmLeadership(Consumer<Boolean> then) {
        if (leader.hasEnded()) {
            then.accept(false);
        } else {
            leader.confirm(then);
        }
    }

    public void tick(long elapsedMillis) {
        nowMillis += elapsedMillis;
        answer(write -> write.dueMillis() <= nowMillis, Outcome.UNKNOWN);
    }

    /** Whether a write has yet to be replied to. */
    public boolean isWaiting() {
        return !unanswered.isEmpty();
    }

    /** To be called when the high watermark has moved or the leadership has ended. */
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
