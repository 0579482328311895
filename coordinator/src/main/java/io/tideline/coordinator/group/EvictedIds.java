package io.tideline.coordinator.group;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.BitSet;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter of the groups that were evicted from one partition. Its size is fixed, so more groups cost more
 * needless lookups and no more memory.
 */
final class EvictedIds {
    private static final int HASHES = 4;

    private final int sizeBits;

    /** Null while no id has been added, as on most nodes. */
    private @Nullable BitSet bits;

    private long oldestMillis = Long.MAX_VALUE;

    EvictedIds(int sizeBytes) {
        this.sizeBits = sizeBytes * Byte.SIZE;
    }

    void add(String groupId, long evictedMillis) {
        if (bits == null) {
            bits = new BitSet(sizeBits);
        }
        positionsOf(groupId).forEach(bits::set);
        oldestMillis = Math.min(oldestMillis, evictedMillis);
    }

    /** Never false for an id that has been added. */
    boolean mayContain(String groupId) {
        return bits != null && positionsOf(groupId).allMatch(bits::get);
    }

    /** The time of the earliest eviction. */
    OptionalLong oldestMillis() {
        return bits == null ? OptionalLong.empty() : OptionalLong.of(oldestMillis);
    }

    private IntStream positionsOf(String groupId) {
        CRC32C hash = new CRC32C();
        hash.update(groupId.getBytes(UTF_8));
        return new SplittableRandom(hash.getValue()).ints(HASHES, 0, sizeBits);
    }
}
