package io.tideline.log.segment;

import io.tideline.log.disk.DamageException;
import io.tideline.log.disk.Disk;
import io.tideline.log.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;

/**
 * A segment's sparse index by offset and by time. Entry {@code n} describes the batch that holds byte {@code n * 32
 * KiB}:
 *
 * <pre>
 * its base offset int64, the greatest timestamp before it int64, its position int32, checksum int32
 * </pre>
 *
 * Both keys only grow, so one binary search serves either. A lookup that meets a missing or damaged entry rebuilds the
 * file from the segment.
 */
final class SegmentIndex {
    private static final int INTERVAL_BYTES = 32 << 10;
    private static final int CHECKED_BYTES = 2 * Long.BYTES + Integer.BYTES;
    private static final int ENTRY_BYTES = CHECKED_BYTES + Integer.BYTES;

    private SegmentIndex() {}

    /** Adds to {@code entries} the ones that a batch owns. Most small batches own none. */
    static void collect(PlacedBatch placed, List<BatchPosition> entries) {
        int position = placed.before().sizeBytes();
        int owned = entriesFor(position + placed.batch().sizeInBytes()) - entriesFor(position);
        for (int i = 0; i < owned; i++) {
            entries.add(new BatchPosition(placed.before()));
        }
    }

    /** Writes the entries of the batches that follow {@code before}. */
    static void append(ReplicaFolder folder, Segment before, List<BatchPosition> entries) throws IOException {
        if (entries.isEmpty()) {
            return;
        }
        int first = entriesFor(before.sizeBytes());
        ByteBuffer bytes = ByteBuffer.allocate(entries.size() * ENTRY_BYTES);
        for (int i = 0; i < entries.size(); i++) {
            BatchPosition entry = entries.get(i);
            bytes.putLong(entry.offset())
                    .putLong(entry.before().maxTimestamp())
                    .putInt(entry.before().sizeBytes())
                    .putInt(IndexChecksum.of(bytes.slice(i * ENTRY_BYTES, CHECKED_BYTES), first + i));
        }
        try (DiskFile file = folder.disk().open(folder.indexFile(before), Disk.Access.WRITE)) {
            file.write(bytes.flip(), (long) first * ENTRY_BYTES);
        }
    }

    /** Spares the first reader after a power cut a rebuild, which reads the whole segment. */
    static void sync(ReplicaFolder folder, Segment segment) throws IOException {
        if (entriesFor(segment.sizeBytes()) > 1) {
            try (DiskFile file = folder.disk().open(folder.indexFile(segment), Disk.Access.WRITE)) {
                file.sync();
            }
        }
    }

    /** Drops the entries past {@code kept}, durably: their checksums would still hold when they no longer do. */
    static void truncate(ReplicaFolder folder, Segment kept) throws IOException {
        try (DiskFile file = folder.disk().open(folder.indexFile(kept), Disk.Access.WRITE)) {
            file.truncate((long) entriesFor(kept.sizeBytes()) * ENTRY_BYTES);
            file.sync();
        }
    }

    /** The last entry that passes a test which holds up to some point and never after; else the segment's start. */
    static BatchPosition last(ReplicaFolder folder, Segment segment, Predicate<BatchPosition> test) throws IOException {
        BatchPosition found = BatchPosition.startOf(segment);
        int low = 1;
        int high = entriesFor(segment.sizeBytes()) - 1;
        if (low > high) {
            return found;
        }
        Path path = folder.indexFile(segment);
        try (DiskFile file = folder.disk().open(path, Disk.Access.READ)) {
            ByteBuffer bytes = ByteBuffer.allocate(ENTRY_BYTES);
            while (low <= high) {
                int middle = (low + high) >>> 1;
                file.read(bytes.clear(), (long) middle * ENTRY_BYTES);
                if (bytes.getInt(CHECKED_BYTES) != IndexChecksum.of(bytes.slice(0, CHECKED_BYTES), middle)) {
                    throw new DamageException(path, "has a bad checksum in entry " + middle);
                }
                long offset = bytes.flip().getLong();
                long maxTimestamp = bytes.getLong();
                BatchPosition entry = new BatchPosition(segment.prefix(offset, bytes.getInt(), maxTimestamp));
                if (test.test(entry)) {
                    found = entry;
                    low = middle + 1;
                } else {
                    high = middle - 1;
                }
            }
        }
        return found;
    }

    private static int entriesFor(long segmentBytes) {
        return (int) ((segmentBytes + INTERVAL_BYTES - 1) / INTERVAL_BYTES);
    }
}
