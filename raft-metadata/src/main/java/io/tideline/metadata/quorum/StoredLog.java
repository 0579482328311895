package io.tideline.metadata.quorum;

import io.tideline.durable.DurableFiles;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.records.MetadataEntry;
import io.tideline.protocol.IdText;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.statemachine.SnapshotInfo;

/**
 * The metadata in a stopped voter's files.
 *
 * @param image after every entry in the log. A voter alone cannot tell which of the last ones had committed, and nodes
 *     may have acted on any that had.
 * @param term that of the last entry
 * @param index that of the last entry
 */
public record StoredLog(ClusterImage image, long term, long index) {
    private static final Pattern SEGMENT = Pattern.compile("log_(?:inprogress_(\\d+)|(\\d+)-(\\d+))");

    /** Changes no file. */
    public static StoredLog read(Path quorumFolder, UUID clusterId, QuorumLineage lineage) throws IOException {
        RatisFolder folder = new RatisFolder(quorumFolder, lineage.groupOf(clusterId));
        SnapshotStore snapshots = new SnapshotStore(folder, IdText.of(clusterId));
        ClusterImage image = snapshots.load();
        SnapshotInfo snapshot = snapshots.getLatestSnapshot();
        StoredLog log = snapshot == null
                ? new StoredLog(image, 0, -1)
                : new StoredLog(image, snapshot.getTerm(), snapshot.getIndex());
        SortedMap<Long, Path> segments = new TreeMap<>();
        for (Path file : RatisFolder.list(folder.log(), "log_*")) {
            Matcher name = SEGMENT.matcher(file.getFileName().toString());
            // One that the snapshot covers is not needed, and so may as well be damaged.
            if (name.matches() && (name.group(3) == null || Long.parseLong(name.group(3)) > log.index)) {
                segments.put(Long.parseLong(name.group(name.group(1) == null ? 2 : 1)), file);
            }
        }
        for (Path segment : segments.values()) {
            for (ByteBuffer entry : TornTail.entriesOf(segment)) {
                log = log.after(LogEntryProto.parseFrom(entry));
            }
        }
        if (log.index < 0) {
            throw new IOException("it has no entry");
        }
        return log;
    }

    /** Lays out the files of a voter whose log starts from this image, and syncs them. */
    public void write(Path quorumFolder, UUID clusterId, QuorumLineage lineage, Voter voter) throws IOException {
        RatisFolder folder = new RatisFolder(quorumFolder, lineage.groupOf(clusterId));
        DurableFiles.createFolder(folder.snapshots());
        DurableFiles.createFolder(folder.log());
        new SnapshotStore(folder, image.clusterId()).save(image, TermIndex.valueOf(term, index));
        folder.restoreVotes(term, voter.peerId());
        folder.markFormatted();
    }

    private StoredLog after(LogEntryProto logged) throws IOException {
        if (logged.getIndex() <= index) {
            return this;
        }
        if (logged.getIndex() != index + 1) {
            throw new IOException("entries %s to %s are missing".formatted(index + 1, logged.getIndex() - 1));
        }
        ClusterImage next = image;
        if (logged.hasStateMachineLogEntry()) {
            next = image.apply(MetadataEntry.parseFrom(
                            logged.getStateMachineLogEntry().getLogData().asReadOnlyByteBuffer()))
                    .map(ImageChange::image)
                    .orElse(image);
        }
        return new StoredLog(next, logged.getTerm(), logged.getIndex());
    }
}
