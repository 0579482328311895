package io.tideline.protocol.record;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;

/**
 * Opens zstd data (RFC 8878) with a window of at most 8 MiB.
 *
 * <p>A decoder allocates the window that a frame's header asks for, and at levels 20 to 22 a streaming encoder asks for
 * up to 128 MiB however little it has to compress. Such frames are read from a copy that asks for 8 MiB, which fails
 * only if the data does refer further back. Walking the frames also keeps out zstd's legacy formats, whose decoders
 * ignore the limit.
 */
final class ZstdFrames {
    private static final int MAGIC = 0xFD2FB528;
    private static final int WINDOW_LOG = 23;
    private static final int WINDOW_DESCRIPTOR = (WINDOW_LOG - 10) << 3;

    /** 128 MiB, past which consumers' decoders give up. */
    private static final int LARGEST_READABLE_DESCRIPTOR = (27 - 10) << 3;

    private static final int SINGLE_SEGMENT = 0x20;
    private static final int HAS_CHECKSUM = 0x04;
    private static final int BLOCK_HEADER_BYTES = 3;
    private static final int RUN_LENGTH_BLOCK = 1;

    private ZstdFrames() {}

    static InputStream open(ByteBuf data) throws IOException {
        ByteBuf narrowed = narrowWindows(data.slice());
        var stream = new ZstdInputStreamNoFinalizer(new ByteBufInputStream(narrowed), RecyclingBufferPool.INSTANCE);
        return stream.setLongMax(WINDOW_LOG);
    }

    private static ByteBuf narrowWindows(ByteBuf data) throws IOException {
        byte[] copy = null;
        while (data.isReadable()) {
            Chunks.require(data, Integer.BYTES + 2);
            if (data.readIntLE() != MAGIC) {
                throw new IOException("it is not a zstd frame");
            }
            int flags = data.readUnsignedByte();
            int window = (flags & SINGLE_SEGMENT) == 0 ? data.readUnsignedByte() : 0;
            if (window > LARGEST_READABLE_DESCRIPTOR) {
                throw new IOException("its window is larger than consumers accept");
            }
            if (window > WINDOW_DESCRIPTOR) {
                copy = copy == null ? ByteBufUtil.getBytes(data, 0, data.writerIndex()) : copy;
                copy[data.readerIndex() - 1] = WINDOW_DESCRIPTOR;
            }
            skipRestOfFrame(data, flags);
        }
        return copy == null ? data.readerIndex(0) : Unpooled.wrappedBuffer(copy);
    }

    private static void skipRestOfFrame(ByteBuf data, int flags) throws IOException {
        int dictionaryIdBytes = (1 << (flags & 3)) >> 1;
        int contentSizeFlag = flags >> 6;
        boolean hasContentSize = contentSizeFlag != 0 || (flags & SINGLE_SEGMENT) != 0;
        skip(data, dictionaryIdBytes + (hasContentSize ? 1 << contentSizeFlag : 0));
        boolean last = false;
        while (!last) {
            Chunks.require(data, BLOCK_HEADER_BYTES);
            int header = data.readUnsignedMediumLE();
            last = (header & 1) != 0;
            skip(data, ((header >> 1) & 3) == RUN_LENGTH_BLOCK ? 1 : header >> 3);
        }
        skip(data, (flags & HAS_CHECKSUM) != 0 ? Integer.BYTES : 0);
    }

    private static void skip(ByteBuf data, int bytes) throws IOException {
        Chunks.require(data, bytes);
        data.skipBytes(bytes);
    }
}
