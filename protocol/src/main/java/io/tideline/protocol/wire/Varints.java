package io.tideline.protocol.wire;

import io.netty.buffer.ByteBuf;

/** Writes integers seven bits to a byte, lowest first. Signed ones are zigzagged, so that -1 is as short as 1. */
public final class Varints {
    private Varints() {}

    public static void writeUnsigned(ByteBuf out, long value) {
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            out.writeByte((int) (rest & 0x7F) | 0x80);
            rest >>>= 7;
        }
        out.writeByte((int) rest);
    }

    public static void writeSigned(ByteBuf out, long value) {
        writeUnsigned(out, zigzag(value));
    }

    public static int sizeOfSigned(long value) {
        int bits = Long.SIZE - Long.numberOfLeadingZeros(zigzag(value) | 1);
        return (bits + 6) / 7;
    }

    private static long zigzag(long value) {
        return (value << 1) ^ (value >> 63);
    }
}
