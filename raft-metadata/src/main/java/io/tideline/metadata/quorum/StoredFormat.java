package io.tideline.metadata.quorum;

import io.tideline.durable.CheckedFile;
import io.tideline.metadata.records.MetadataEntry;
import io.tideline.metadata.records.MetadataFormat;
import io.tideline.metadata.records.SnapshotHeader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.slf4j.LoggerFactory;

/** Looks through a voter's files for what a later release wrote, before anything in the data folder is changed. */
public final class StoredFormat {
    private interface FileCheck {
        void run() throws IOException;
    }

    private StoredFormat() {}

    /**
     * Changes no file. Damage is left to the voter, which knows how to do without its log.
     *
     * @throws MetadataFormat.TooNewException if there is any
     */
    public static void check(Path quorumFolder) {
        unlessDamaged(quorumFolder, () -> {
            for (RatisFolder group : RatisFolder.allIn(quorumFolder)) {
                for (Path segment : RatisFolder.list(group.log(), "log_*")) {
                    unlessDamaged(segment, () -> checkSegment(segment));
                }
                for (Path snapshot : RatisFolder.list(group.snapshots(), "snapshot.*[0-9]")) {
                    unlessDamaged(
                            snapshot,
                            () -> MetadataFormat.require(CheckedFile.read(snapshot, StoredFormat::formatOfSnapshot)));
                }
            }
        });
    }

    private static void unlessDamaged(Path path, FileCheck check) {
        try {
            check.run();
        } catch (IOException damaged) {
            LoggerFactory.getLogger(StoredFormat.class).debug("Cannot tell the format of {}", path, damaged);
        }
    }

    private static void checkSegment(Path segment) throws IOException {
        for (ByteBuffer bytes : TornTail.entriesOf(segment)) {
            LogEntryProto logged = LogEntryProto.parseFrom(bytes);
            MetadataFormat.require(MetadataEntry.parseFrom(
                    logged.getStateMachineLogEntry().getLogData().asReadOnlyByteBuffer()));
        }
    }

    private static int formatOfSnapshot(InputStream in) throws IOException {
        SnapshotHeader header = SnapshotHeader.parseDelimitedFrom(in);
        return header == null ? 0 : header.getFormat();
    }
}
