package io.tideline.protocol.record;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** The partition of a key: MurmurHash2 with the seed that Kafka's Java client uses. */
public final class KeyHash {
    private static final int SEED = 0x9747b28c;
    private static final int MIX = 0x5bd1e995;
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private KeyHash() {}

    public static int partitionOf(byte[] key, int partitionCount) {
        int hash = SEED ^ key.length;
        int tail = key.length - key.length % Integer.BYTES;
        for (int at = 0; at < tail; at += Integer.BYTES) {
            int word = (int) WORDS.get(key, at) * MIX;
            hash = (hash * MIX) ^ ((word ^ (word >>> 24)) * MIX);
        }
        if (tail < key.length) {
            for (int at = tail; at < key.length; at++) {
                hash ^= Byte.toUnsignedInt(key[at]) << (Byte.SIZE * (at - tail));
            }
            hash *= MIX;
        }
        hash = (hash ^ (hash >>> 13)) * MIX;
        return ((hash ^ (hash >>> 15)) & Integer.MAX_VALUE) % partitionCount;
    }
}
