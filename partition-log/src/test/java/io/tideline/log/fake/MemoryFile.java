package io.tideline.log.fake;

import io.tideline.log.disk.Blocks;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;

/** A file's blocks as a process sees them, and as they would be after a power cut. A block never changes once made. */
final class MemoryFile {
    private static final byte[] ZEROS = new byte[Blocks.BYTES];

    private List<byte[]> blocks = new ArrayList<>();
    private List<byte[]> synced = List.of();
    private int size;
    private int syncedSize;
    private final BitSet dirtyBlocks = new BitSet();

    int size() {
        return size;
    }

    void read(ByteBuffer into, int position) {
        for (int at = position; into.hasRemaining(); ) {
            int length = Math.min(into.remaining(), Blocks.BYTES - at % Blocks.BYTES);
            into.put(block(blocks, at / Blocks.BYTES), at % Blocks.BYTES, length);
            at += length;
        }
    }

    void write(ByteBuffer from, int position) {
        for (int at = position; from.hasRemaining(); ) {
            int length = Math.min(from.remaining(), Blocks.BYTES - at % Blocks.BYTES);
            byte[] block = block(blocks, at / Blocks.BYTES).clone();
            from.get(block, at % Blocks.BYTES, length);
            set(at / Blocks.BYTES, block);
            at += length;
            size = Math.max(size, at);
        }
    }

    void truncate(int newSize) {
        for (int index = newSize / Blocks.BYTES; newSize < size && index * Blocks.BYTES < size; index++) {
            int kept = Math.max(0, newSize - index * Blocks.BYTES);
            set(index, Arrays.copyOf(Arrays.copyOf(block(blocks, index), kept), Blocks.BYTES));
        }
        size = Math.min(size, newSize);
    }

    void sync() {
        synced = List.copyOf(blocks);
        syncedSize = size;
        dirtyBlocks.clear();
    }

    /** What Linux does when it cannot write pages back: it forgets that they are dirty. */
    void dropUnsynced() {
        blocks = new ArrayList<>(synced);
        size = syncedSize;
        dirtyBlocks.clear();
    }

    /** The size is the old one or the new, and each block written since the last sync is old, new or rubbish. */
    void tearUnsynced(Random random) {
        int tornSize = random.nextBoolean() ? syncedSize : size;
        for (int index : dirtyBlocks.stream().toArray()) {
            int fate = random.nextInt(4);
            if (fate == 0) {
                byte[] rubbish = new byte[Blocks.BYTES];
                random.nextBytes(rubbish);
                set(index, rubbish);
            } else if (fate == 1) {
                set(index, block(synced, index));
            }
        }
        size = blocks.size() * Blocks.BYTES;
        truncate(tornSize);
        size = tornSize;
        sync();
    }

    void flip(int position, int bit) {
        int index = position / Blocks.BYTES;
        byte[] block = block(blocks, index).clone();
        block[position % Blocks.BYTES] ^= (byte) (1 << bit);
        boolean wasDirty = dirtyBlocks.get(index);
        set(index, block);
        if (!wasDirty && index < synced.size()) {
            synced = new ArrayList<>(synced);
            synced.set(index, block);
            dirtyBlocks.clear(index);
        }
    }

    MemoryFile copy() {
        MemoryFile copy = new MemoryFile();
        copy.blocks.addAll(blocks);
        copy.size = size;
        copy.sync();
        return copy;
    }

    private void set(int index, byte[] block) {
        while (blocks.size() <= index) {
            blocks.add(ZEROS);
        }
        blocks.set(index, block);
        dirtyBlocks.set(index);
    }

    private static byte[] block(List<byte[]> blocks, int index) {
        return index < blocks.size() ? blocks.get(index) : ZEROS;
    }
}
