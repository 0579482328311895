package io.tideline.log.store;

import io.netty.buffer.PooledByteBufAllocator;
import io.tideline.log.disk.DamageException;
import io.tideline.log.disk.Disk;
import io.tideline.log.disk.DiskProgress;
import io.tideline.log.disk.ScratchDisk;
import io.tideline.log.format.Stored;
import io.tideline.log.journal.JournalPosition;
import io.tideline.log.segment.Segment;
import io.tideline.log.segment.SegmentDamage;
import io.tideline.log.segment.SegmentReader;
import io.tideline.log.segment.TopicFolders;
import io.tideline.log.state.LogState;
import io.tideline.log.state.LogView;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The logs in a stopped node's folder, as its next start would find them. Nothing on disk is changed. For one thread.
 */
public final class StoppedStore {
    /** One replica's log. */
    public record Log(ReplicaName name, LogView state, SegmentReader reader) {
        /** Shows every batch that can be verified, and returns the damage: of each segment, the first. */
        public List<SegmentDamage> verify(SegmentReader.Visitor visitor) throws IOException {
            List<SegmentDamage> found = new ArrayList<>();
            for (Segment segment : state.segmentsBelow(state.endOffset())) {
                try {
                    reader.walk(segment, segment.baseOffset(), visitor);
                } catch (SegmentDamage damage) {
                    found.add(damage);
                }
            }
            return found;
        }
    }

    private final List<Log> logs = new ArrayList<>();
    private boolean journalIsDamaged;

    /** Throws a {@link DamageException} if no copy of the checkpoint is good, since nothing can be read without one. */
    public StoppedStore(Disk real, Path folder, LastRun.Ending ending) throws IOException {
        Disk disk = new ScratchDisk(real);
        if (new CheckpointFile(disk, folder).read().isEmpty()) {
            if (ending == LastRun.Ending.NEVER_USED) {
                return;
            }
            throw new DamageException(folder, "has no good copy of its checkpoint");
        }
        TopicFolders folders = new TopicFolders(disk, folder, new DiskProgress());
        LastRun lastRun = new LastRun() {
            @Override
            public Ending ending() {
                return ending;
            }

            @Override
            public void onLoss() {
                journalIsDamaged = true;
            }
        };
        Stored.Checkpoint recovered =
                new LogRecovery(disk, folder, folders, lastRun, StoreConfig.DEFAULT).run(JournalPosition.startOf(0));
        for (Stored.Replica replica : recovered.getReplicasList()) {
            ReplicaFiles files = ReplicaFiles.of(replica, folders);
            LogState state = new LogState(replica.getLog());
            logs.add(new Log(
                    files.name(),
                    state,
                    new SegmentReader(files.folder(), state.epochs(), PooledByteBufAllocator.DEFAULT)));
        }
        logs.sort(Comparator.comparing((Log log) -> log.name().topicName())
                .thenComparing(log -> log.name().partition().index()));
    }

    /** By topic and partition. */
    public List<Log> logs() {
        return logs;
    }

    /** If so, any log may end sooner than it did. */
    public boolean journalIsDamaged() {
        return journalIsDamaged;
    }
}
