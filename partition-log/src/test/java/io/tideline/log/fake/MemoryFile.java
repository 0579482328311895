package io.tideline.log.fake;

import io.tideline.log.disk.Blocks;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;

/** A file's bytes as a process sees them, and as they would be after a power cut. */
final class MemoryFile {
    byte[] bytes = new byte[0];
    private byte[] synced = bytes;
    private final BitSet dirtyBlocks = new BitSet();

    void write(byte[] data, int position) {
        if (position + data.length > bytes.length || bytes == synced) {
            bytes = Arrays.copyOf(bytes, Math.max(bytes.length, position + data.length));
        }
        System.arraycopy(data, 0, bytes, position, data.length);
        dirty(position, position + data.length);
    }

    void truncate(int size) {
        if (size < bytes.length) {
            dirty(size, bytes.length);
            bytes = Arrays.copyOf(bytes, size);
        }
    }

    void sync() {
        synced = bytes;
        dirtyBlocks.clear();
    }

    /** What Linux does when it cannot write pages back: it forgets that they are dirty. */
    void dropUnsynced() {
        bytes = synced;
        dirtyBlocks.clear();
    }

    /** The size is the old one or the new, and each block written since the last sync is old, new or rubbish. */
    void tearUnsynced(Random random) {
        int size = random.nextBoolean() ? synced.length : bytes.length;
        byte[] torn = Arrays.copyOf(synced, size);
        byte[] latest = Arrays.copyOf(bytes, size);
        dirtyBlocks.stream()
                .map(block -> block * Blocks.BYTES)
                .filter(at -> at < size)
                .forEach(at -> {
                    int length = Math.min(Blocks.BYTES, size - at);
                    int fate = random.nextInt(4);
                    if (fate == 0) {
                        byte[] rubbish = new byte[length];
                        random.nextBytes(rubbish);
                        System.arraycopy(rubbish, 0, torn, at, length);
                    } else if (fate > 1) {
                        System.arraycopy(latest, at, torn, at, length);
                    }
                });
        bytes = torn;
        sync();
    }

    private void dirty(int from, int toExclusive) {
        if (toExclusive > from) {
            dirtyBlocks.set(from / Blocks.BYTES, (toExclusive - 1) / Blocks.BYTES + 1);
        }
    }
}
