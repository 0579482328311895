package io.tideline.log.cleaning;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The offset of the latest record of each key in a stretch of a log, within a budget of memory. Keys are kept whole and
 * compared byte by byte, so a collision of hashes costs a probe and nothing else. Memory is taken as it is needed.
 */
@SuppressWarnings("ByteBufferBackingArray") // Every chunk is allocated here, so its array starts with it.
final class LatestOffsets {
    static final long ABSENT = -1;

    private static final int CHUNK_BITS = 16;
    private static final int CHUNK_BYTES = 1 << CHUNK_BITS;

    /** An entry is its offset's distance from the stretch's start, its key's length, and the key. */
    private static final int KEY_AT = 2 * Integer.BYTES;

    private static final int FIRST_SLOTS = 1 << 8;
    private static final int[] NO_SLOTS = {};

    interface Hash {
        int of(byte[] bytes, int from, int to);

        /** With a seed that producers cannot know, they cannot choose keys that all collide. */
        static Hash seeded(long seed) {
            return (bytes, from, to) -> {
                long hash = seed;
                for (int i = from; i < to; i++) {
                    hash = (hash ^ (bytes[i] & 0xFF)) * 0x9E3779B97F4A7C15L;
                    hash ^= hash >>> 32;
                }
                return (int) ((hash * 0xBF58476D1CE4E5B9L) >>> 32);
            };
        }
    }

    private final long startOffset;
    private final long budgetBytes;
    private final Hash hash;
    private final List<ByteBuffer> chunks = new ArrayList<>();

    /** One more than an entry's address, which is its chunk's index and its position there; 0 if free. */
    private int[] slots = new int[FIRST_SLOTS];

    private long chunkBytes;
    private int keys;

    /** {@code budgetBytes} is at most 2 GiB. */
    LatestOffsets(long startOffset, long budgetBytes, Hash hash) {
        this.startOffset = startOffset;
        this.budgetBytes = budgetBytes;
        this.hash = hash;
    }

    /** Returns false, having changed nothing, if there is no room. The first key is taken whatever its size. */
    boolean put(byte[] key, long offset) {
        if (offset - startOffset > Integer.MAX_VALUE) {
            return false;
        }
        int slot = slotOf(key, 0, key.length);
        if (slots[slot] == 0) {
            boolean crowded = keys >= slots.length / 4 * 3;
            int entryBytes = KEY_AT + key.length;
            int newChunkBytes = keys > 0 && chunks.get(chunks.size() - 1).remaining() >= entryBytes
                    ? 0
                    : Math.max((int) Math.min(CHUNK_BYTES, budgetBytes / 16), entryBytes);
            if (keys > 0 && sizeBytes() + newChunkBytes + (crowded ? slotBytes() : 0) > budgetBytes) {
                return false;
            }
            if (crowded) {
                grow();
                slot = slotOf(key, 0, key.length);
            }
            slots[slot] = add(key, newChunkBytes) + 1;
        }
        chunkOf(slots[slot] - 1).putInt(positionOf(slots[slot] - 1), (int) (offset - startOffset));
        return true;
    }

    long get(byte[] key) {
        int address = slots[slotOf(key, 0, key.length)] - 1;
        return address < 0 ? ABSENT : startOffset + chunkOf(address).getInt(positionOf(address));
    }

    long sizeBytes() {
        return chunkBytes + slotBytes();
    }

    private long slotBytes() {
        return (long) slots.length * Integer.BYTES;
    }

    private int add(byte[] key, int newChunkBytes) {
        if (newChunkBytes > 0) {
            chunks.add(ByteBuffer.allocate(newChunkBytes));
            chunkBytes += newChunkBytes;
        }
        ByteBuffer chunk = chunks.get(chunks.size() - 1);
        int address = ((chunks.size() - 1) << CHUNK_BITS) | chunk.position();
        chunk.putInt(0).putInt(key.length).put(key);
        keys++;
        return address;
    }

    /** The slot that has a key, or the free one where it belongs. */
    private int slotOf(byte[] bytes, int from, int to) {
        int mask = slots.length - 1;
        for (int slot = hash.of(bytes, from, to) & mask; ; slot = (slot + 1) & mask) {
            int address = slots[slot] - 1;
            if (address < 0) {
                return slot;
            }
            ByteBuffer chunk = chunkOf(address);
            int keyAt = positionOf(address) + KEY_AT;
            if (Arrays.equals(bytes, from, to, chunk.array(), keyAt, keyAt + chunk.getInt(keyAt - Integer.BYTES))) {
                return slot;
            }
        }
    }

    /** From the chunks and not from the old table, so that the two tables never count against the budget together. */
    private void grow() {
        int doubled = 2 * slots.length;
        slots = NO_SLOTS;
        slots = new int[doubled];
        for (int index = 0; index < chunks.size(); index++) {
            ByteBuffer chunk = chunks.get(index);
            for (int position = 0; position < chunk.position(); ) {
                int end = position + KEY_AT + chunk.getInt(position + Integer.BYTES);
                slots[slotOf(chunk.array(), position + KEY_AT, end)] = ((index << CHUNK_BITS) | position) + 1;
                position = end;
            }
        }
    }

    private ByteBuffer chunkOf(int address) {
        return chunks.get(address >>> CHUNK_BITS);
    }

    private static int positionOf(int address) {
        return address & (CHUNK_BYTES - 1);
    }
}
