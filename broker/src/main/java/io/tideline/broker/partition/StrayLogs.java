package io.tideline.broker.partition;

import io.tideline.broker.folder.DataFolder;
import io.tideline.log.store.LogStore;
import io.tideline.log.store.ReplicaLog;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.quorum.QuorumLineage;
import io.tideline.protocol.PartitionId;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the local logs that the metadata of a rebuilt quorum does not assign to this node. A node usually deletes such
 * logs, as their topic has been deleted or their replica moved. After a quorum recovery the metadata may instead have
 * lost the assignment, and the log may hold the only copy of its records. These logs are neither served nor deleted.
 * Owned by the shard's loop.
 */
public final class StrayLogs implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StrayLogs.class);

    private final int nodeId;
    private final DataFolder folder;
    private final Set<PartitionId> kept = new HashSet<>();
    private boolean searched;

    /** The quorum lineage in which the search found no stray log. A later recovery writes its own marker file. */
    private volatile @Nullable QuorumLineage foundNoneIn;

    public StrayLogs(int nodeId, DataFolder folder) {
        this.nodeId = nodeId;
        this.folder = folder;
    }

    /**
     * Call it once the event loop has halted. If there was no stray log, later starts delete unassigned logs as usual.
     */
    @Override
    public void close() throws IOException {
        if (folder.lineage().equals(foundNoneIn)) {
            Files.deleteIfExists(folder.straysMark());
        }
    }

    /** Call it before the replicas are given a change. */
    void review(ImageChange change, LogStore store) {
        ClusterImage image = change.image();
        if (!searched && folder.keepsStrays()) {
            QuorumLineage lineage = folder.lineage();
            for (ReplicaLog log : store.logs()) {
                if (!isPlacedHere(image, log.name().partition())) {
                    kept.add(log.name().partition());
                    LOG.warn(
                            "Keeping {}, offsets {} to {}, which the rebuilt quorum's metadata does not place on this node. To delete every such log, stop the node and delete {}",
                            log.name(),
                            log.state().startOffset(),
                            log.state().endOffset(),
                            folder.straysMark());
                }
            }
            foundNoneIn = kept.isEmpty() ? lineage : null;
        } else if (change.whole()) {
            kept.removeIf(id -> isPlacedHere(image, id));
        } else if (!kept.isEmpty()) {
            change.partitions().stream().filter(id -> isPlacedHere(image, id)).forEach(kept::remove);
        }
        searched = true;
    }

    boolean contains(PartitionId id) {
        return kept.contains(id);
    }

    /** A reassignment to this node does not count until it has completed, as it may be cancelled. */
    private boolean isPlacedHere(ClusterImage image, PartitionId id) {
        return image.partition(id)
                .filter(partition -> partition.origin().contains(nodeId))
                .isPresent();
    }
}
