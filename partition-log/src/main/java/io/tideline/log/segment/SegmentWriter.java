package io.tideline.log.segment;

import com.google.protobuf.ByteString;
import io.tideline.log.disk.BlockWriter;
import io.tideline.log.disk.Blocks;
import io.tideline.log.disk.Disk;
import io.tideline.log.disk.DiskFile;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.ThreadOwner;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies to one replica's files the changes that the journal already holds. None of them reads the files, so applying
 * one again after a crash is harmless. Owned by one thread, which for a live log is its I/O thread.
 *
 * <p>Writes are of whole blocks, so an append rewrites the partial block that the last one left. A torn write could
 * take the synced bytes in that block with it, which is why the block is kept here and goes into every checkpoint.
 */
public final class SegmentWriter {
    private static final Logger LOG = LoggerFactory.getLogger(SegmentWriter.class);

    private final ThreadOwner owner = new ThreadOwner("a replica's files");
    private final TopicFolders folders;
    private final ReplicaFolder folder;
    private final Disk disk;

    private final NavigableMap<Long, Segment> unsynced = new TreeMap<>();

    /** Abort index files and producer files. */
    private final Set<Path> unsyncedSidecars = new TreeSet<>();

    private ByteString partialBlock;
    private boolean namesChanged;

    public SegmentWriter(TopicFolders folders, ReplicaFolder folder, ByteString partialBlock) {
        this.folders = folders;
        this.folder = folder;
        this.disk = folder.disk();
        this.partialBlock = partialBlock;
    }

    /** Writes the log's next batches. {@code staging} comes from {@link Blocks#allocate}. */
    public void append(List<PlacedBatch> batches, ByteBuffer staging) throws IOException {
        owner.check();
        int runStart = 0;
        for (int i = 1; i <= batches.size(); i++) {
            if (i == batches.size() || batches.get(i).before().sizeBytes() == 0) {
                appendToOneSegment(batches.subList(runStart, i), staging);
                runStart = i;
            }
        }
    }

    public void truncate(Truncation truncation) throws IOException {
        owner.check();
        Segment kept = truncation.kept();
        folders.create(folder);
        deleteAll(folder.filesAfter(kept));
        partialBlock = truncation.partialBlock();
        try (DiskFile file = disk.open(folder.logFile(kept), Disk.Access.WRITE)) {
            file.truncate(kept.sizeBytes());
            file.write(partialBlock.asReadOnlyByteBuffer(), Blocks.roundDown(kept.sizeBytes()));
        }
        SegmentIndex.truncate(folder, kept);
        unsynced.tailMap(kept.baseOffset(), false).clear();
        unsynced.put(kept.baseOffset(), kept);
        namesChanged = true;
    }

    /**
     * Writes good batches over bad ones, durably. This alone is not in the journal: if it fails or is lost, the
     * damage is found again.
     *
     * @param last the log's last segment
     */
    public void repair(Segment before, ByteBuffer batches, Segment last) throws IOException {
        owner.check();
        int start = before.sizeBytes();
        int end = start + batches.remaining();
        int blockStart = last.sizeBytes() - partialBlock.size();
        if (before.baseOffset() == last.baseOffset() && end > blockStart && blockStart % Blocks.BYTES == 0) {
            // A truncation took this copy from the file, perhaps with the damage in it.
            int from = Math.max(start, blockStart);
            partialBlock = ByteString.copyFrom(ByteBuffer.wrap(partialBlock.toByteArray())
                    .put(from - blockStart, batches, from - start, end - from));
        }
        try (DiskFile file = open(before, Disk.Access.WRITE)) {
            try {
                file.write(batches, start);
            } catch (IOException badSector) {
                LOG.debug("Cannot repair {}", folder.logFile(before), badSector);
            }
            file.sync();
        }
        syncNames();
    }

    /** Deletes the files of segments that have left the log. */
    public void drop(List<Segment> segments) throws IOException {
        for (Segment segment : segments) {
            unsynced.computeIfPresent(segment.baseOffset(), (base, open) -> open.isSameFile(segment) ? null : open);
            deleteAll(folder.filesOf(segment));
        }
    }

    public void writeAbortFile(long baseOffset, ByteBuffer entries, long position) throws IOException {
        writeSidecar(folder.abortFile(baseOffset), entries, position);
    }

    public void writeProducerFile(long number, ByteBuffer pages, long position) throws IOException {
        writeSidecar(folder.producerFile(number), pages, position);
    }

    /** A reader, and a start after a crash, find the old file or the new one. */
    public void replaceAbortFile(long baseOffset, ByteBuffer entries) throws IOException {
        owner.check();
        Path path = folder.abortFile(baseOffset);
        Path next = path.resolveSibling(path.getFileName() + ".new");
        try (DiskFile file = open(next, Disk.Access.WRITE)) {
            file.truncate(0);
            file.write(entries, 0);
            file.sync();
        }
        disk.rename(next, path);
        namesChanged = true;
    }

    public void dropAbortFiles(List<Long> baseOffsets) throws IOException {
        deleteAll(baseOffsets.stream().map(folder::abortFile).toList());
    }

    public void dropProducerFiles(List<Long> numbers) throws IOException {
        deleteAll(numbers.stream().map(folder::producerFile).toList());
    }

    /** For a log that has no segment left. */
    public void clear() throws IOException {
        unsynced.clear();
        partialBlock = ByteString.EMPTY;
        deleteAll(folder.segmentAndAbortFiles());
    }

    /** Deletes what a crash kept from becoming part of the log, or from leaving it. */
    public void deleteStrays(Collection<Segment> segments, List<Long> abortFiles, List<Long> producerFiles)
            throws IOException {
        Set<Path> strays = new TreeSet<>(folder.strayFiles(segments));
        strays.addAll(folder.abortFiles());
        strays.addAll(folder.producerFiles());
        abortFiles.forEach(baseOffset -> strays.remove(folder.abortFile(baseOffset)));
        producerFiles.forEach(number -> strays.remove(folder.producerFile(number)));
        deleteAll(List.copyOf(strays));
    }

    /** Moves a finished draft's files in, durably. They are not part of the log until the journal says so. */
    public void adopt(SegmentDraft draft) throws IOException {
        owner.check();
        folders.create(folder);
        draft.moveTo(folder);
        namesChanged = true;
        syncNames();
    }

    public void delete() throws IOException {
        owner.check();
        folders.delete(folder);
    }

    /** Makes every change so far durable, and returns the last segment's partial block for the checkpoint. */
    public ByteString sync() throws IOException {
        syncFiles();
        for (Path sidecar : unsyncedSidecars) {
            try (DiskFile file = open(sidecar, Disk.Access.WRITE)) {
                file.sync();
            }
        }
        unsyncedSidecars.clear();
        syncNames();
        return partialBlock;
    }

    void syncFiles() throws IOException {
        owner.check();
        for (Segment segment : unsynced.values()) {
            try (DiskFile file = open(segment, Disk.Access.WRITE)) {
                // Takes off the last block's padding, so that a stopped node's files hold batches and nothing else.
                file.truncate(segment.sizeBytes());
                file.sync();
            }
            SegmentIndex.sync(folder, segment);
        }
        unsynced.clear();
    }

    private void writeSidecar(Path path, ByteBuffer bytes, long position) throws IOException {
        owner.check();
        // Even if the file is there: a process that crashed may have made it, and not synced its name.
        namesChanged |= position == 0;
        try (DiskFile file = open(path, Disk.Access.WRITE)) {
            file.write(bytes, position);
        }
        unsyncedSidecars.add(path);
    }

    private void deleteAll(List<Path> files) throws IOException {
        owner.check();
        files.forEach(unsyncedSidecars::remove);
        folders.deleteAll(files);
        // Also if none was left: a process that crashed may have deleted them, and not synced that.
        namesChanged |= disk.exists(folder.path());
    }

    private void syncNames() throws IOException {
        if (namesChanged && disk.exists(folder.path())) {
            disk.syncFolder(folder.path());
            folders.syncParents(folder);
            namesChanged = false;
        }
    }

    private DiskFile open(Segment segment, Disk.Access access) throws IOException {
        return open(folder.logFile(segment), access);
    }

    /** Makes the folder too, whether it is new or has been lost. */
    private DiskFile open(Path file, Disk.Access access) throws IOException {
        if (!disk.exists(file)) {
            folders.create(folder);
            namesChanged = true;
        }
        return disk.open(file, access);
    }

    private void appendToOneSegment(List<PlacedBatch> run, ByteBuffer staging) throws IOException {
        Segment before = run.get(0).before();
        if (before.sizeBytes() == 0) {
            partialBlock = ByteString.EMPTY;
            // Even if the file is there: a process that crashed may have made it, and not synced its name.
            namesChanged = true;
        }
        Invariant.check(
                partialBlock.size() == before.sizeBytes() % Blocks.BYTES,
                "an append would rewrite a segment's last block with other bytes");
        List<BatchPosition> indexed = new ArrayList<>();
        try (DiskFile file = open(before, Disk.Access.WRITE_BLOCKS)) {
            BlockWriter out = new BlockWriter(staging, file::write, Blocks.roundDown(before.sizeBytes()));
            out.put(partialBlock.asReadOnlyByteBuffer());
            int position = before.sizeBytes();
            for (PlacedBatch placed : run) {
                Invariant.check(
                        placed.before().sizeBytes() == position,
                        "a batch would not be written where the log's state has it");
                position += placed.batch().sizeInBytes();
                out.put(placed.batch().bytes().nioBuffer());
                SegmentIndex.collect(placed, indexed);
            }
            partialBlock = ByteString.copyFrom(out.partialBlock());
            out.finish();
        }
        SegmentIndex.append(folder, before, indexed);
        unsynced.put(before.baseOffset(), run.get(run.size() - 1).after());
    }
}
