package io.tideline.log.store;

import io.tideline.log.disk.Blocks;
import io.tideline.log.disk.DamageException;
import io.tideline.log.disk.Disk;
import io.tideline.log.disk.DiskFile;
import io.tideline.log.format.Stored;
import io.tideline.log.segment.Cut;
import io.tideline.log.segment.PlacedBatch;
import io.tideline.log.segment.Segment;
import io.tideline.log.state.LogState;
import io.tideline.protocol.record.RecordBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One replica during a replay. Its files may hold less than the checkpoint says because a truncation or a deletion
 * further on in the journal has already reached them, so a shortfall counts as damage only if none explains it.
 */
final class RecoveringReplica {
    private record Shortfall(Segment segment, long bytesOnDisk) {}

    private final ReplicaFiles files;
    private final LogState state;
    private final List<PlacedBatch> gathered = new ArrayList<>();

    /** The first segment that is too short. Nothing is written while there is one, as that would hide it in a hole. */
    private @Nullable Shortfall shortfall;

    RecoveringReplica(ReplicaFiles files, Stored.Replica checkpointed) throws IOException {
        this.files = files;
        this.state = new LogState(checkpointed.getLog());
        for (Segment segment : state.segmentsBelow(state.endOffset())) {
            long bytesOnDisk = sizeOf(files.folder().disk(), files.folder().logFile(segment));
            if (bytesOnDisk < segment.sizeBytes()) {
                shortfall = new Shortfall(segment, bytesOnDisk);
                break;
            }
        }
    }

    void append(Stored.Append append, RecordBatch batch) {
        state.advanceHighWatermark(append.getHighWatermark());
        PlacedBatch placed = state.append(batch, append.getStartsSegment());
        if (shortfall == null) {
            gathered.add(placed);
        }
    }

    void truncate(Cut cut, ByteBuffer staging) throws IOException {
        writeGathered(staging);
        state.truncate(cut);
        if (shortfall == null || explains(cut.kept(), shortfall)) {
            shortfall = null;
            files.writer().truncate(cut);
        }
    }

    void delete() throws IOException {
        files.writer().delete();
    }

    void writeGathered(ByteBuffer staging) throws IOException {
        files.writer().append(gathered, staging);
        gathered.clear();
    }

    Stored.Replica finish(ByteBuffer staging) throws IOException {
        if (shortfall != null) {
            throw new DamageException(
                    files.folder().logFile(shortfall.segment()),
                    "has %d of its %d bytes"
                            .formatted(
                                    shortfall.bytesOnDisk(), shortfall.segment().sizeBytes()));
        }
        writeGathered(staging);
        return files.sync(state.toStored());
    }

    private static boolean explains(Segment kept, Shortfall shortfall) {
        long shortBase = shortfall.segment().baseOffset();
        return kept.baseOffset() < shortBase
                || (kept.baseOffset() == shortBase && Blocks.roundDown(kept.sizeBytes()) <= shortfall.bytesOnDisk());
    }

    private static long sizeOf(Disk disk, Path path) throws IOException {
        if (!disk.exists(path)) {
            return 0;
        }
        try (DiskFile file = disk.open(path, Disk.Access.READ)) {
            return file.size();
        }
    }
}
