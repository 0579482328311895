package io.tideline.protocol.record;

import io.netty.buffer.ByteBuf;
import io.tideline.protocol.wire.MalformedException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Locale;

/** Reads varints and bytes across the chunks of a batch's records. Every failure is a {@link MalformedException}. */
final class RecordInput implements AutoCloseable {
    private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

    private final CompressionType compression;
    private final Chunks chunks;
    private ByteBuffer chunk = NO_BYTES;
    private long bytesThroughChunk;

    RecordInput(CompressionType compression, ByteBuf data) {
        this.compression = compression;
        try {
            this.chunks = compression.inflate(data);
        } catch (IOException e) {
            throw cannotInflate(e);
        }
    }

    /** How many plain bytes have been read. */
    long position() {
        return bytesThroughChunk - chunk.remaining();
    }

    boolean atEnd() {
        while (!chunk.hasRemaining()) {
            if (!nextChunk()) {
                return true;
            }
        }
        return false;
    }

    byte readByte() {
        requireMore();
        return chunk.get();
    }

    int readVarint() {
        long value = readZigzag(5);
        if (value != (int) value) {
            throw new MalformedException("a varint does not fit 32 bits");
        }
        return (int) value;
    }

    long readVarlong() {
        return readZigzag(10);
    }

    void skip(int length) {
        int left = length;
        while (left > 0) {
            requireMore();
            int step = Math.min(left, chunk.remaining());
            chunk.position(chunk.position() + step);
            left -= step;
        }
    }

    /** {@code scratch} is the copy buffer. */
    void copyTo(OutputStream out, int length, byte[] scratch) throws IOException {
        int left = length;
        while (left > 0) {
            requireMore();
            int step = Math.min(Math.min(left, scratch.length), chunk.remaining());
            chunk.get(scratch, 0, step);
            out.write(scratch, 0, step);
            left -= step;
        }
    }

    /** The array grows as bytes are read, since {@code length} is untrusted. */
    byte[] readBytes(int length) {
        byte[] bytes = new byte[Math.min(length, chunk.remaining())];
        int filled = 0;
        while (filled < length) {
            requireMore();
            int step = Math.min(length - filled, chunk.remaining());
            if (filled + step > bytes.length) {
                bytes = Arrays.copyOf(bytes, (int) Math.min(length, 2L * (filled + step)));
            }
            chunk.get(bytes, filled, step);
            filled += step;
        }
        return bytes;
    }

    @Override
    public void close() {
        try {
            chunks.close();
        } catch (IOException e) {
            throw cannotInflate(e);
        }
    }

    private long readZigzag(int maxBytes) {
        long bits = 0;
        for (int i = 0; i < maxBytes; i++) {
            byte next = readByte();
            bits |= (next & 0x7FL) << (7 * i);
            if (next >= 0) {
                return (bits >>> 1) ^ -(bits & 1);
            }
        }
        throw new MalformedException("a varint is longer than " + maxBytes + " bytes");
    }

    private void requireMore() {
        if (atEnd()) {
            throw new MalformedException("the batch ends before its records do");
        }
    }

    private boolean nextChunk() {
        ByteBuffer next;
        try {
            next = chunks.next();
        } catch (IOException e) {
            throw cannotInflate(e);
        }
        if (next == null) {
            return false;
        }
        chunk = next;
        bytesThroughChunk += next.remaining();
        if (compression != CompressionType.NONE && bytesThroughChunk > RecordBatch.MAX_INFLATED_BYTES) {
            throw new InflationLimitException();
        }
        return true;
    }

    private MalformedException cannotInflate(IOException cause) {
        String codec = compression.name().toLowerCase(Locale.ROOT);
        String why = cause.getMessage() == null ? "it is cut short" : cause.getMessage();
        return new MalformedException("the " + codec + " data cannot be inflated (" + why + ")", cause);
    }
}
