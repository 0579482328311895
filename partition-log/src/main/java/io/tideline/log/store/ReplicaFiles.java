package io.tideline.log.store;

import io.tideline.log.format.Stored;
import io.tideline.log.segment.ReplicaFolder;
import io.tideline.log.segment.SegmentWriter;
import io.tideline.log.segment.TopicFolders;
import java.io.IOException;

/** One incarnation of a replica on disk. Its writer belongs to one thread: recovery's, or the replica's I/O thread. */
record ReplicaFiles(long id, ReplicaName name, ReplicaFolder folder, SegmentWriter writer) {
    static ReplicaFiles of(Stored.Replica stored, TopicFolders folders) {
        ReplicaName name = ReplicaName.fromStored(stored.getName());
        ReplicaFolder folder = folders.folderOf(name.topicName(), name.partition());
        return new ReplicaFiles(
                stored.getId(), name, folder, new SegmentWriter(folders, folder, stored.getPartialBlock()));
    }

    static Stored.Replica empty(long id, Stored.ReplicaName name) {
        return Stored.Replica.newBuilder().setId(id).setName(name).build();
    }

    /** Syncs the files, which must hold exactly {@code log}, and returns the replica's entry in a checkpoint. */
    Stored.Replica sync(Stored.Log log) throws IOException {
        return empty(id, name.toStored()).toBuilder()
                .setLog(log)
                .setPartialBlock(writer.sync())
                .build();
    }
}
