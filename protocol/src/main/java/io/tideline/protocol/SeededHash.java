package io.tideline.protocol;

import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A hash for keys that clients choose. Anybody can make thousands of names with the same {@link String#hashCode}, and a
 * hash table takes quadratic time over colliding keys that are not comparable. Collisions in this hash cannot be made
 * without the process's seed.
 */
public final class SeededHash {
    private static final long SEED = new SecureRandom().nextLong();

    private SeededHash() {}

    public static int of(@Nullable Object... parts) {
        return (int) (add(SEED, Arrays.asList(parts)) >>> Integer.SIZE);
    }

    private static long add(long hash, @Nullable Object part) {
        long next = hash;
        if (part instanceof String text) {
            for (int i = 0; i < text.length(); i++) {
                next = mix(next, text.charAt(i));
            }
            return mix(next, -text.length());
        }
        if (part instanceof List<?> list) {
            for (Object element : list) {
                next = add(next, element);
            }
            return mix(next, -list.size());
        }
        if (part instanceof UUID id) {
            return mix(mix(hash, id.getMostSignificantBits()), id.getLeastSignificantBits());
        }
        return mix(hash, part instanceof Long number ? number : Objects.hashCode(part));
    }

    /** The finalizer of SplitMix64. */
    private static long mix(long hash, long value) {
        long mixed = hash + value + 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 30)) * 0xBF58476D1CE4E5B9L;
        mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
        return mixed ^ (mixed >>> 31);
    }
}
