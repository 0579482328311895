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

    /** Returns the index after the last byte written. */
    public static int writeSigned(byte[] out, int index, long value) {
        int next = index;
        long rest = zigzag(value);
        while ((rest & ~0x7FL) != 0) {
            out[next++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        out[next] = (byte) rest;
        return next + 1;
    }

    public static int sizeOfSigned(long value) {
        int bits = Long.SIZE - Long.numberOfLeadingZeros(zigzag(value) | 1);
        return (bits + 6) / 7;
    }

    private static long zigzag(long value) {
        return (value << 1) ^ (value >> 63);
    }
}
