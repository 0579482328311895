package io.tideline.protocol.record;

import io.netty.buffer.ByteBuf;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The decompressed bytes of a batch's records, a chunk at a time, so that they need never be in memory all at once. */
interface Chunks extends Closeable {
    int STREAM_CHUNK_BYTES = 16 * 1024;

    /** The next piece, which may be empty and is valid until the next call, or null at the end. */
    @Nullable
    ByteBuffer next() throws IOException;

    @Override
    default void close() throws IOException {}

    /** The buffer's own memory, not copied. */
    static Chunks of(ByteBuf plain) {
        Iterator<ByteBuffer> pieces = Arrays.asList(plain.nioBuffers()).iterator();
        return () -> pieces.hasNext() ? pieces.next() : null;
    }

    static Chunks of(InputStream stream) {
        byte[] chunk = new byte[STREAM_CHUNK_BYTES];
        return new Chunks() {
            @Override
            public @Nullable ByteBuffer next() throws IOException {
                int length = stream.read(chunk);
                return length < 0 ? null : ByteBuffer.wrap(chunk, 0, length);
            }

            @Override
            public void close() throws IOException {
                stream.close();
            }
        };
    }

    /** Checks a length that compressed data declares, before anything is allocated for it. */
    static void require(ByteBuf data, int bytes) throws IOException {
        if (bytes < 0 || bytes > data.readableBytes()) {
            throw new IOException("it is cut short");
        }
    }
}
