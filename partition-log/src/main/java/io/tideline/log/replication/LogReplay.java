package io.tideline.log.replication;

import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.log.state.LogBounds;
import io.tideline.log.store.ReplicaLog;
import io.tideline.protocol.record.RecordBatch;
import java.util.function.ObjLongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads what a leader's log has committed, in chunks, for a coordinator that keeps its state there. It must start only
 * once the leader knows the log's end, or it would miss what an earlier coordinator acknowledged.
 */
public final class LogReplay {
    /** Is told nothing more once the leadership has ended. */
    public interface Reader {
        /** Forgets all that it has been shown. */
        void restart();

        /** Neither a marker nor aborted, and valid only during the call. */
        void read(RecordBatch batch);

        void finish();
    }

    private static final Logger LOG = LoggerFactory.getLogger(LogReplay.class);
    private static final int STEP_BYTES = 256 << 10;
    private static final long RETRY_MILLIS = 500;

    private final Leader leader;
    private final ObjLongConsumer<Runnable> schedule;
    private final Reader reader;
    private long offset;
    private long purgeFloor = -1;

    /** {@code schedule} runs a task after so many milliseconds. */
    public LogReplay(Leader leader, ObjLongConsumer<Runnable> schedule, Reader reader) {
        this.leader = leader;
        this.schedule = schedule;
        this.reader = reader;
    }

    public void step() {
        if (leader.hasEnded()) {
            return;
        }
        ReplicaLog log = leader.log();
        LogBounds bounds = log.state().bounds();
        if (bounds.purgeFloor() != purgeFloor && offset < bounds.purgeFloor()) {
            // A tombstone may have gone for something that has been read.
            reader.restart();
            offset = 0;
        }
        purgeFloor = bounds.purgeFloor();
        offset = Math.max(offset, bounds.startOffset());
        ReadRange range = new ReadRange(offset, log.state().highWatermark(), STEP_BYTES, true).markingAborted(true);
        if (offset >= range.endExclusive()) {
            reader.finish();
        } else if (log.isInMemory(offset)) {
            take(log.readMemory(range));
            schedule.accept(this::step, 0);
        } else {
            log.readDisk(
                    range,
                    records -> {
                        take(records);
                        step();
                    },
                    failure -> {
                        LOG.debug("Cannot load {}", log.name(), failure);
                        schedule.accept(this::step, RETRY_MILLIS);
                    });
        }
    }

    private void take(Records records) {
        try {

            RecordBatch.split(records.bytes()).stream()
                    .filter(batch -> !batch.isControl() && !records.isAborted(batch))
                    .forEach(reader::read);
        } finally {
            records.bytes().release();
        }
        offset = records.endOffset();
    }
}
