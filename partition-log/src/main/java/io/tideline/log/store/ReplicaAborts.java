package io.tideline.log.store;

import io.tideline.log.aborts.AbortFile;
import io.tideline.log.aborts.AbortHistory;
import io.tideline.log.aborts.AbortIndex;
import io.tideline.log.aborts.AbortIndexDamage;
import io.tideline.log.aborts.AbortReader;
import io.tideline.log.segment.Records;
import io.tideline.log.segment.Segment;
import io.tideline.log.segment.SegmentReader;
import io.tideline.log.state.LogState;
import io.tideline.protocol.record.RecordBatch;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves one replica's aborted transactions between its {@link AbortHistory} and its files. Owned by the event loop. */
final class ReplicaAborts {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaAborts.class);

    interface Marking {
        Records mark(Records records) throws AbortIndexDamage;
    }

    private final ReplicaFiles files;
    private final IoThread ioThread;
    private final LogState state;
    private final RecentBatches recent;
    private boolean rebuilding;

    ReplicaAborts(ReplicaFiles files, IoThread ioThread, LogState state, RecentBatches recent) {
        this.files = files;
        this.ioThread = ioThread;
        this.state = state;
        this.recent = recent;
    }

    /** Has the I/O thread write the aborts that are in no file yet. */
    void write() {
        // Kept here, because a reset replaces the log's history.
        AbortHistory history = state.aborts();
        List<AbortHistory.Run> runs = state.takeUnfiledAborts();
        if (!runs.isEmpty()) {
            ioThread.worker.require(() -> AbortIndex.append(files.writer(), runs), () -> {
                history.onWritten(runs);
                release();
            });
        }
    }

    void release() {
        state.aborts().releaseBelow(recent::startOffset);
    }

    /**
     * Returns an action that deletes obsolete abort files. Run it once the change that made them obsolete is durable.
     */
    Runnable deletionOfSpent() {
        List<Long> spent = state.aborts().takeSpentFiles().stream()
                .map(AbortFile::baseOffset)
                .toList();
        return spent.isEmpty()
                ? () -> {}
                : () -> ioThread.worker.require(() -> files.writer().dropAbortFiles(spent), () -> {});
    }

    /**
     * Returns a step for the I/O thread that marks the batches which the abort files list. {@link #withHeld} must
     * follow.
     */
    Marking fromFiles() {
        AbortReader reader = new AbortReader(files.folder(), state.aborts().files());
        return state.aborts().files().isEmpty()
                ? records -> records
                : records -> {
                    Set<Long> aborted = new HashSet<>();
                    try {
                        for (RecordBatch batch : RecordBatch.split(records.bytes())) {
                            if (reader.covers(batch)) {
                                aborted.add(batch.baseOffset());
                            }
                        }
                    } catch (AbortIndexDamage damage) {
                        records.bytes().release();
                        throw damage;
                    }
                    return new Records(records.bytes(), records.endOffset(), aborted);
                };
    }

    /**
     * Marks the batches whose aborts are still on the heap. That includes any abort written since the read began,
     * because the I/O thread completes its tasks in order.
     */
    Records withHeld(Records records) {
        AbortHistory history = state.aborts();
        if (history.isEmpty()) {
            return records;
        }
        Set<Long> aborted = new HashSet<>(records.abortedBatches());
        RecordBatch.split(records.bytes()).stream()
                .filter(history::holds)
                .forEach(batch -> aborted.add(batch.baseOffset()));
        return new Records(records.bytes(), records.endOffset(), aborted);
    }

    /** Rebuilds one file at a time. Damage in another is found again by the next read of it. */
    void rebuild(ReplicaLog log, ReplicaReads reads, AbortIndexDamage damage) {
        if (rebuilding) {
            return;
        }
        // First, as it may add to the file.
        List<Segment> segments = reads.committedSegments();
        SegmentReader reader = log.reader();
        state.aborts().files().stream()
                .filter(file -> file.baseOffset() == damage.baseOffset())
                .findAny()
                .ifPresent(file -> {
                    rebuilding = true;
                    ioThread.worker.attempt(
                            () -> {
                                AbortIndex.rebuild(file, segments, reader, files.writer(), ioThread.worker::step);
                                return file;
                            },
                            rebuilt -> {
                                rebuilding = false;
                                LOG.warn(
                                        "Rebuilt an index of aborted transactions from the log, as {}: {}",
                                        damage.getMessage(),
                                        String.valueOf(damage.getCause()));
                            },
                            failure -> {
                                rebuilding = false;
                                LOG.debug("Cannot rebuild the abort index of {}", files.name(), failure);
                                log.suspect(failure);
                            });
                });
    }
}
