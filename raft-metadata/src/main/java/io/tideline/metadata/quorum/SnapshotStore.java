package io.tideline.metadata.quorum;

import io.tideline.durable.CheckedFile;
import io.tideline.durable.DurableFiles;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.records.MetadataFormat;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.records.SchemaVersions;
import io.tideline.metadata.records.SnapshotHeader;
import io.tideline.protocol.Invariant;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.SnapshotRetentionPolicy;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.jspecify.annotations.Nullable;

/**
 * The image's snapshots, each one file named for the last entry it covers. Ratis's own store neither syncs a snapshot
 * nor checks it on reading.
 */
final class SnapshotStore implements StateMachineStorage {
    private static final Pattern NAME = Pattern.compile("snapshot\\.(\\d+)_(\\d+)");

    private final RatisFolder folder;
    private final String clusterId;
    private volatile @Nullable SingleFileSnapshotInfo latest;

    SnapshotStore(RatisFolder folder, String clusterId) {
        this.folder = folder;
        this.clusterId = clusterId;
    }

    /** Reads the newest snapshot on disk, or gives the empty image if there is none. */
    ClusterImage load() throws IOException {
        List<SingleFileSnapshotInfo> snapshots = newestFirst();
        if (snapshots.isEmpty()) {
            return ClusterImage.empty(clusterId);
        }
        ClusterImage image = CheckedFile.read(snapshots.get(0).getFile().getPath(), this::read);
        latest = snapshots.get(0);
        return image;
    }

    void save(ClusterImage image, TermIndex covers) throws IOException {
        Path file = folder.snapshots().resolve("snapshot." + covers.getTerm() + "_" + covers.getIndex());
        CheckedFile.write(file, out -> {
            SnapshotHeader.newBuilder()
                    .setFormat(image.clusterVersion().level())
                    .setClusterId(image.clusterId())
                    .setVersion(image.version())
                    .setRecordCount(image.recordCount())
                    .build()
                    .writeDelimitedTo(out);
            long written = 0;
            for (Iterator<MetadataRecord> records = image.records(); records.hasNext(); written++) {
                MetadataRecord record = records.next();
                SchemaVersions.check(record, image.clusterVersion());
                record.writeDelimitedTo(out);
            }
            // A reader goes by the count, and would drop the last records without a word.
            Invariant.check(written == image.recordCount(), "a snapshot's header miscounts its records");
        });
        latest = new SingleFileSnapshotInfo(new FileInfo(file, null), covers);
    }

    @Override
    public @Nullable SnapshotInfo getLatestSnapshot() {
        return latest;
    }

    @Override
    public void cleanupOldSnapshots(SnapshotRetentionPolicy policy) throws IOException {
        for (SingleFileSnapshotInfo old :
                newestFirst().stream().skip(policy.getNumSnapshotsRetained()).toList()) {
            Files.delete(old.getFile().getPath());
        }
        // Left over from a crash, or the digest that Ratis stores beside a snapshot it has received.
        for (Path leftover : RatisFolder.list(folder.snapshots(), "*{" + DurableFiles.UNFINISHED_SUFFIX + ",.md5}")) {
            Files.delete(leftover);
        }
    }

    @Override
    public void init(RaftStorage storage) throws IOException {
        DurableFiles.createFolder(folder.snapshots());
    }

    @Override
    public void format() {
        // A voter without snapshots needs no files here.
    }

    private ClusterImage read(InputStream in) throws IOException {
        SnapshotHeader header = SnapshotHeader.parseDelimitedFrom(in);
        MetadataFormat.require(header.getFormat());
        if (!header.getClusterId().equals(clusterId)) {
            throw new IOException("its snapshot is of another cluster");
        }
        ClusterImage image = ClusterImage.blank(clusterId, header.getVersion());
        for (long i = 0; i < header.getRecordCount(); i++) {
            image = image.with(MetadataRecord.parseDelimitedFrom(in));
        }
        return image;
    }

    private List<SingleFileSnapshotInfo> newestFirst() throws IOException {
        List<SingleFileSnapshotInfo> snapshots = new ArrayList<>();
        for (Path file : RatisFolder.list(folder.snapshots(), "snapshot.*")) {
            Matcher name = NAME.matcher(file.getFileName().toString());
            if (name.matches()) {
                snapshots.add(new SingleFileSnapshotInfo(
                        new FileInfo(file, null), Long.parseLong(name.group(1)), Long.parseLong(name.group(2))));
            }
        }
        snapshots.sort(
                Comparator.comparingLong(SingleFileSnapshotInfo::getIndex).reversed());
        return snapshots;
    }
}
