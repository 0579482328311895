package io.tideline.log.aborts;

import io.tideline.log.disk.DamageException;
import io.tideline.log.disk.Disk;
import io.tideline.log.disk.DiskFile;
import io.tideline.log.segment.IndexChecksum;
import io.tideline.log.segment.ReplicaFolder;
import io.tideline.log.segment.Segment;
import io.tideline.log.segment.SegmentReader;
import io.tideline.log.segment.SegmentWriter;
import io.tideline.protocol.record.Marker;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The files beside a log's segments that list its aborted transactions, in the order of their markers:
 *
 * <pre>
 * producer id int64, first offset int64, end offset int64, checksum int32
 * </pre>
 *
 * The checkpoint says how many entries count, so writing them again after a crash is harmless.
 */
public final class AbortIndex {
    private static final int CHECKED_BYTES = 3 * Long.BYTES;
    private static final int ENTRY_BYTES = CHECKED_BYTES + Integer.BYTES;

    /** Fills a rebuilt file where markers have been deleted. */
    private static final AbortedTransaction NOTHING = new AbortedTransaction(-1, 0, 0);

    private AbortIndex() {}

    public static void append(SegmentWriter writer, List<AbortHistory.Run> runs) throws IOException {
        for (AbortHistory.Run run : runs) {
            int first = run.file().entries() - run.aborts().size();
            writer.writeAbortFile(run.file().baseOffset(), encode(run.aborts(), first), (long) first * ENTRY_BYTES);
        }
    }

    /**
     * Writes a file anew from the markers in the log.
     *
     * @param onBatch is run for each batch, to show progress
     */
    public static void rebuild(
            AbortFile file, List<Segment> segments, SegmentReader reader, SegmentWriter writer, Runnable onBatch)
            throws IOException {
        Map<Long, Long> lastMarkerEnds = new HashMap<>();
        List<AbortedTransaction> found = new ArrayList<>();
        for (Segment segment : segments) {
            if (segment.endOffset() > file.firstOffset() && segment.baseOffset() < file.endOffset()) {
                reader.walk(segment, file.firstOffset(), batch -> {
                    onBatch.run();
                    if (batch.isControl()) {
                        long first = lastMarkerEnds.getOrDefault(batch.producerId(), file.firstOffset());
                        lastMarkerEnds.put(batch.producerId(), batch.endOffset());
                        if (batch.baseOffset() >= file.baseOffset()
                                && !Marker.of(batch).commits()) {
                            found.add(new AbortedTransaction(batch.producerId(), first, batch.endOffset()));
                        }
                    }
                    return batch.endOffset() < file.endOffset();
                });
            }
        }
        // Markers come and go only below the purge floor, where they decide nothing: compaction drops them, and
        // repairing
        // can bring them back.
        List<AbortedTransaction> entries =
                new ArrayList<>(found.subList(Math.max(0, found.size() - file.entries()), found.size()));
        entries.addAll(Collections.nCopies(file.entries() - entries.size(), NOTHING));
        writer.replaceAbortFile(file.baseOffset(), encode(entries, 0));
    }

    static List<AbortedTransaction> read(ReplicaFolder folder, AbortFile file) throws AbortIndexDamage {
        Path path = folder.abortFile(file.baseOffset());
        ByteBuffer bytes = ByteBuffer.allocate(file.entries() * ENTRY_BYTES);
        try (DiskFile open = folder.disk().open(path, Disk.Access.READ)) {
            open.read(bytes, 0);
            bytes.flip();
            List<AbortedTransaction> aborts = new ArrayList<>(file.entries());
            for (int number = 0; number < file.entries(); number++) {
                aborts.add(new AbortedTransaction(bytes.getLong(), bytes.getLong(), bytes.getLong()));
                if (bytes.getInt() != IndexChecksum.of(bytes.slice(number * ENTRY_BYTES, CHECKED_BYTES), number)) {
                    throw new DamageException(path, "has a bad checksum in entry " + number);
                }
            }
            return aborts;
        } catch (IOException unusable) {
            throw new AbortIndexDamage(path, file.baseOffset(), unusable);
        }
    }

    private static ByteBuffer encode(List<AbortedTransaction> aborts, int firstNumber) {
        ByteBuffer bytes = ByteBuffer.allocate(aborts.size() * ENTRY_BYTES);
        for (int i = 0; i < aborts.size(); i++) {
            AbortedTransaction abort = aborts.get(i);
            bytes.putLong(abort.producerId())
                    .putLong(abort.firstOffset())
                    .putLong(abort.endOffset())
                    .putInt(IndexChecksum.of(bytes.slice(i * ENTRY_BYTES, CHECKED_BYTES), firstNumber + i));
        }
        return bytes.flip();
    }
}
