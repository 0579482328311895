package io.tideline.log.segment;

import com.google.protobuf.ByteString;
import io.tideline.log.disk.Disk;
import io.tideline.log.disk.DiskProgress;
import io.tideline.log.disk.DiskWorker;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** The folder {@code drafts}, where segments are rewritten. Nothing in it outlives the process. */
public final class Drafts {
    private final TopicFolders folders;
    private final ReplicaFolder folder;
    private final DiskWorker.Task<Long> spareBytes;
    private long nextGeneration;

    /**
     * Empties the folder.
     *
     * @param disk one with no reserve to draw on, since a draft that finds no room can be abandoned
     * @param spareBytes how much a draft may write at the moment
     * @param lastGeneration the greatest of any segment on this node
     */
    public Drafts(Disk disk, Path dataFolder, DiskWorker.Task<Long> spareBytes, long lastGeneration)
            throws IOException {
        this.spareBytes = spareBytes;
        this.folders = new TopicFolders(disk, dataFolder, new DiskProgress());
        this.folder = new ReplicaFolder(disk, dataFolder, "drafts");
        this.nextGeneration = lastGeneration + 1;
        folders.deleteAll(folder.segmentAndAbortFiles());
    }

    /** Touches no file yet. {@code staging} belongs to the thread that will write the draft. */
    public SegmentDraft begin(ByteBuffer staging) {
        return new SegmentDraft(
                folder, new SegmentWriter(folders, folder, ByteString.EMPTY), nextGeneration++, staging, spareBytes);
    }
}
