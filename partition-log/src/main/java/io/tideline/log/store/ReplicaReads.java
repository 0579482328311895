package io.tideline.log.store;

import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.log.segment.Segment;
import io.tideline.log.segment.SegmentDamage;
import io.tideline.log.segment.SegmentReader;
import io.tideline.log.segment.Truncation;
import io.tideline.log.state.LogState;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.record.TimestampedOffset;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Reads one log: recent batches from the tail cache, and the rest from its segments on its I/O thread. Damage that a
 * read meets is reported for repair. {@link ReplicaLog} documents the calls. Owned by the event loop.
 */
final class ReplicaReads {
    private interface Read<T> {
        T from(SegmentReader reader) throws IOException;
    }

    private final ReplicaLog log;
    private final LogState state;
    private final RecentBatches recent;
    private final ReplicaAborts aborts;
    private final SegmentFlusher flusher;

    ReplicaReads(ReplicaLog log, LogState state, RecentBatches recent, ReplicaAborts aborts, SegmentFlusher flusher) {
        this.log = log;
        this.state = state;
        this.recent = recent;
        this.aborts = aborts;
        this.flusher = flusher;
    }

    boolean isInMemory(long offset) {
        return offset >= recent.startOffset();
    }

    Records readMemory(ReadRange range) {
        log.store().checkOwner();
        Invariant.check(isInMemory(range.offset()), "a read from memory would skip records");
        Records records = recent.read(range);
        return range.marksAborted() ? aborts.withHeld(records) : records;
    }

    void readDisk(ReadRange range, Consumer<Records> then, Consumer<IOException> otherwise) {
        Segment segment = flusher.readable(state.segmentHolding(range.offset()));
        if (range.marksAborted()) {
            ReplicaAborts.Marking marking = aborts.fromFiles();
            read(
                    reader -> marking.mark(reader.read(segment, range)),
                    records -> then.accept(aborts.withHeld(records)),
                    otherwise);
        } else {
            read(reader -> reader.read(segment, range), then, otherwise);
        }
    }

    void findByTime(long timestamp, Consumer<Optional<TimestampedOffset>> then, Consumer<IOException> otherwise) {
        long start = state.startOffset();
        long end = state.highWatermark();
        List<Segment> segments = committedSegments();
        read(reader -> reader.firstAtOrAfter(segments, timestamp, start, end), then, otherwise);
    }

    void findLatestByTime(Consumer<Optional<TimestampedOffset>> then, Consumer<IOException> otherwise) {
        long start = state.startOffset();
        long end = state.highWatermark();
        List<Segment> segments = committedSegments();
        read(reader -> reader.latestByTime(segments, start, end), then, otherwise);
    }

    void findMaxTimestampBefore(long offset, Consumer<Long> then, Consumer<IOException> otherwise) {
        List<Segment> segments = committedSegments();
        read(reader -> reader.maxTimestampBefore(segments, offset), then, otherwise);
    }

    /** Works out from the files what a truncation at an offset leaves. Every append must be durable. */
    void findTruncation(long offset, Consumer<Truncation> then, Consumer<IOException> otherwise) {
        flusher.flush();
        Segment segment = flusher.readable(state.segmentHolding(offset));
        read(reader -> reader.planTruncation(segment, offset), then, failure -> {
            // Waiting for a repair could be waiting for good, as the other replicas may have deleted that part.
            if (failure instanceof SegmentDamage) {
                then.accept(Truncation.startingSegmentAt(offset));
            } else {
                otherwise.accept(failure);
            }
        });
    }

    /** The segments with committed records, flushed so that the I/O thread can read all of those. */
    List<Segment> committedSegments() {
        flusher.flush();
        return state.segmentsBelow(state.highWatermark()).stream()
                .map(flusher::readable)
                .toList();
    }

    private <T> void read(Read<T> read, Consumer<T> then, Consumer<IOException> otherwise) {
        log.store().checkOwner();
        SegmentReader reader = log.reader();
        log.ioThread().worker.attempt(() -> read.from(reader), then, failure -> {
            log.suspect(failure);
            otherwise.accept(failure);
        });
    }
}
