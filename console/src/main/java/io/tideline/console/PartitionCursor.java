package io.tideline.console;

import io.tideline.broker.query.RecordSample;
import io.tideline.broker.query.SampledRecord;
import io.tideline.protocol.offset.OffsetRange;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/** Goes through a partition's committed records in one direction, reading a few at a time. */
abstract sealed class PartitionCursor {
    final int partition;
    final RecordSource recordSource;
    final int recordsPerRead;
    final Deque<PlacedRecord> ahead = new ArrayDeque<>();

    /** How far it has read. {@link #unreadTime} bounds the order time of the records beyond. */
    long frontier;

    long unreadTime;
    private boolean hasRead;

    private PartitionCursor(
            int partition, RecordSource recordSource, int recordsPerRead, long frontier, long unreadTime) {
        this.partition = partition;
        this.recordSource = recordSource;
        this.recordsPerRead = recordsPerRead;
        this.frontier = frontier;
        this.unreadTime = unreadTime;
    }

    /** From the range's start to its end. */
    static PartitionCursor forward(int partition, RecordSource recordSource, int recordsPerRead, OffsetRange range) {
        return new Forward(partition, recordSource, recordsPerRead, range);
    }

    static PartitionCursor backward(int partition, RecordSource recordSource, int recordsPerRead, OffsetRange range) {
        return new Backward(partition, recordSource, recordsPerRead, range);
    }

    /** The next record, if it has been read. */
    Optional<PlacedRecord> next() {
        return Optional.ofNullable(ahead.peek());
    }

    PlacedRecord take() {
        return ahead.remove();
    }

    /** The order time of the next record, or a bound on it if that has not been read. */
    long nextTime() {
        return next().map(PlacedRecord::orderTime).orElse(unreadTime);
    }

    boolean isDone() {
        return ahead.isEmpty() && offsetsLeft() <= 0;
    }

    boolean hasRead() {
        return hasRead;
    }

    /** Moves the frontier by at least one offset. Call it when there is no {@link #next} record. */
    void read() {
        hasRead = true;
        advance();
    }

    /** The boundary between the records that have been taken and the others. */
    abstract long position();

    abstract long offsetsLeft();

    abstract void advance();

    final List<PlacedRecord> recordsIn(RecordSample sample, long endExclusive) {
        return sample.getRecordsList().stream()
                .filter(record -> record.getOffset() < endExclusive)
                .map(record -> new PlacedRecord(partition, record))
                .toList();
    }

    final RecordSample sampleFrom(long offset, long endExclusive) {
        RecordSample sample = recordSource.read(offset, endExclusive, recordsPerRead);
        if (sample.getNextOffset() <= offset) {
            throw new ProblemException.LeaderUnsettled("The leader of partition %d cannot read offset %s just now."
                    .formatted(partition, DisplayFormat.number(offset)));
        }
        return sample;
    }

    private static final class Forward extends PartitionCursor {
        private final long end;

        Forward(int partition, RecordSource recordSource, int recordsPerRead, OffsetRange range) {
            super(partition, recordSource, recordsPerRead, range.start(), Long.MIN_VALUE);
            this.end = range.end();
        }

        @Override
        long position() {
            return next().map(PlacedRecord::record)
                    .map(SampledRecord::getOffset)
                    .orElse(frontier);
        }

        @Override
        long offsetsLeft() {
            return Math.max(0, end - position());
        }

        @Override
        void advance() {
            RecordSample sample = sampleFrom(frontier, end);
            ahead.addAll(recordsIn(sample, end));
            frontier = Math.min(end, sample.getNextOffset());
            unreadTime = sample.hasOrderTimeReached() ? sample.getOrderTimeReached() : unreadTime;
        }
    }

    /** A log can only be read forwards, so this looks for a window before the frontier that one read covers. */
    private static final class Backward extends PartitionCursor {
        private final long start;
        private long windowOffsets;
        private boolean hasOverreached;

        Backward(int partition, RecordSource recordSource, int recordsPerRead, OffsetRange range) {
            super(partition, recordSource, recordsPerRead, range.end(), Long.MAX_VALUE);
            this.start = range.start();
            this.windowOffsets = recordsPerRead;
        }

        @Override
        long position() {
            return next().map(placed -> placed.record().getOffset() + 1).orElse(frontier);
        }

        @Override
        long offsetsLeft() {
            return Math.max(0, position() - start);
        }

        @Override
        void advance() {
            long from = Math.max(start, frontier - windowOffsets);
            RecordSample sample = sampleFrom(from, frontier);
            while (sample.getNextOffset() < frontier) {
                hasOverreached = true;
                // The window at least halves, or one with a long gap at its start would shrink by only one read at a
                // time.
                long covered = sample.getNextOffset() - from;
                windowOffsets = Math.max(1, Math.min(covered, (frontier - from) / 2));
                from = frontier - windowOffsets;
                sample = sampleFrom(from, frontier);
            }
            recordsIn(sample, frontier).forEach(ahead::addFirst);
            if (ahead.size() < recordsPerRead / 2) {
                // Compaction, aborts or a search have left little, or the records are large.
                windowOffsets = Math.min(
                        from - start, hasOverreached ? windowOffsets + windowOffsets / 2 + 1 : 8 * windowOffsets);
            }
            frontier = from;
            unreadTime = sample.hasOrderTimeBefore() ? sample.getOrderTimeBefore() : unreadTime;
        }
    }
}
