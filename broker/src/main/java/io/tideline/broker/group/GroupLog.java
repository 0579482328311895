package io.tideline.broker.group;

import io.tideline.log.replication.AppendResult;
import io.tideline.log.replication.Leader;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordBatchBuilder;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes to one partition of the offsets topic, for as long as one leadership of it lasts. */
final class GroupLog {
    private static final long WAIT_MILLIS = 5_000;
    private static final int BATCH_BYTES = 1 << 20;

    enum Outcome {
        DONE(ErrorCode.NONE),
        NOT_DONE(ErrorCode.COORDINATOR_NOT_AVAILABLE),
        /** It may yet commit. */
        UNKNOWN(ErrorCode.REQUEST_TIMED_OUT);

        final ErrorCode error;

        Outcome(ErrorCode error) {
            this.error = error;
        }
    }

    private record Uncommitted(long endOffset, Runnable onCommitted) {}

    private record Unanswered(long endOffset, long dueMillis, Consumer<Outcome> reply) {}

    private final Leader leader;
    private final GroupHost host;
    private final Queue<Uncommitted> uncommitted = new ArrayDeque<>();
    private final Queue<Unanswered> unanswered = new ArrayDeque<>();
    private long nowMillis;

    GroupLog(Leader leader, GroupHost host) {
        this.leader = leader;
        this.host = host;
    }

    /**
     * Appends at least one change.
     *
     * @param onCommitted run in the log's order once they are durable on every in-sync replica, even if the reply has
     *     given up by then
     * @return whether they were appended. If not, the reply has been given.
     */
    boolean write(List<GroupRecords.Change> changes, Runnable onCommitted, Consumer<Outcome> reply) {
        return write(changes, null, onCommitted, reply);
    }

    /** The same, and with a writer as a part of its transaction. */
    boolean write(
            List<GroupRecords.Change> changes, @Nullable Writer writer, Runnable onCommitted, Consumer<Outcome> reply) {
        Iterator<GroupRecords.Change> left = changes.iterator();
        if (leader.hasEnded() || leader.append(nextBatch(left, writer), true) instanceof AppendResult.Refused) {
            reply.accept(Outcome.NOT_DONE);
            return false;
        }
        while (left.hasNext()) {
            leader.appendOwn(nextBatch(left, writer));
        }
        long endOffset = leader.log().state().endOffset();
        uncommitted.add(new Uncommitted(endOffset, onCommitted));
        unanswered.add(new Unanswered(endOffset, nowMillis + WAIT_MILLIS, reply));
        return true;
    }

    /** Where the next record will lie. */
    long position() {
        return leader.log().state().endOffset();
    }

    /** Runs a task, in the log's order, once all that has been appended is committed. */
    void whenCommitted(Runnable task) {
        uncommitted.add(new Uncommitted(position(), task));
        review();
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

    void tick(long elapsedMillis) {
        nowMillis += elapsedMillis;
        answer(write -> write.dueMillis() <= nowMillis, Outcome.UNKNOWN);
    }

    boolean isWaiting() {
        return !unanswered.isEmpty();
    }

    private void answer(Predicate<Unanswered> test, Outcome outcome) {
        while (!unanswered.isEmpty() && test.test(unanswered.element())) {
            unanswered.remove().reply().accept(outcome);
        }
    }

    private RecordBatch nextBatch(Iterator<GroupRecords.Change> changes, @Nullable Writer writer) {
        RecordBatchBuilder batch = new RecordBatchBuilder();
        long timestamp = host.nowMillis();
        for (int bytes = 0; changes.hasNext() && bytes < BATCH_BYTES; ) {
            GroupRecords.Change change = changes.next();
            batch.add(timestamp, change.key(), change.value(), change.headers());
            bytes += change.sizeBytes();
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
