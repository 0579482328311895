package io.tideline.testkit;

import io.tideline.log.disk.Blocks;
import io.tideline.log.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** What it takes to put one file back as it was at its last sync. Guarded by its {@link Drive}. */
final class UnsyncedChanges {
    private final long syncedBytes;
    private final Map<Long, ByteBuffer> syncedBlocks = new HashMap<>();

    UnsyncedChanges(long syncedBytes) {
        this.syncedBytes = syncedBytes;
    }

    /** To be called before a range is overwritten or cut off. */
    void preserve(DiskFile file, long from, long toExclusive) throws IOException {
        for (long at = Blocks.roundDown(from); at < Math.min(toExclusive, syncedBytes); at += Blocks.BYTES) {
            if (!syncedBlocks.containsKey(at)) {
                ByteBuffer block = ByteBuffer.allocate((int) Math.min(Blocks.BYTES, syncedBytes - at));
                file.read(block, at);
                syncedBlocks.put(at, block.flip());
            }
        }
    }

    void undo(DiskFile file) throws IOException {
        file.truncate(syncedBytes);
        for (Map.Entry<Long, ByteBuffer> block : syncedBlocks.entrySet()) {
            file.write(block.getValue(), block.getKey());
        }
    }
}
