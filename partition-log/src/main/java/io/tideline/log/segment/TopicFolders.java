package io.tideline.log.segment;

import io.tideline.log.disk.Disk;
import io.tideline.log.disk.DiskProgress;
import io.tideline.protocol.PartitionId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * The folders {@code topics/<name>/<topic id>-<partition>}. Partitions on different I/O threads share their topic's
 * folder, which goes with the last of them, so changes here take a lock.
 */
public final class TopicFolders {
    private final Disk disk;
    private final Path dataFolder;
    private final Path topics;
    private final DiskProgress progress;

    public TopicFolders(Disk disk, Path dataFolder, DiskProgress progress) {
        this.progress = progress;
        this.disk = disk;
        this.dataFolder = dataFolder;
        this.topics = dataFolder.resolve("topics");
    }

    public Path root() {
        return topics;
    }

    public ReplicaFolder folderOf(String topicName, PartitionId partition) {
        return new ReplicaFolder(disk, topics.resolve(topicName), partition.toString());
    }

    synchronized void create(ReplicaFolder folder) throws IOException {
        disk.createFolder(folder.path());
    }

    /** Makes the folder's own name durable. */
    void syncParents(ReplicaFolder folder) throws IOException {
        disk.syncFolder(folder.topicFolder());
        disk.syncFolder(topics);
        disk.syncFolder(dataFolder);
    }

    void deleteAll(List<Path> files) throws IOException {
        for (Path file : files) {
            disk.delete(file);
            progress.step();
        }
    }

    void delete(ReplicaFolder folder) throws IOException {
        deleteAll(disk.list(folder.path()));
        synchronized (this) {
            disk.delete(folder.path());
            if (disk.list(folder.topicFolder()).isEmpty()) {
                disk.delete(folder.topicFolder());
            }
            // Also when there was nothing to delete: a crashed process may have done that and not synced it.
            Path changed = disk.exists(folder.topicFolder()) ? folder.topicFolder() : topics;
            if (disk.exists(changed)) {
                disk.syncFolder(changed);
            }
        }
    }
}
