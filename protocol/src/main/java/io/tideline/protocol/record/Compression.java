package io.tideline.protocol.record;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import io.tideline.protocol.wire.MalformedException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.xerial.snappy.SnappyOutputStream;

/** The codecs that a batch's records may be compressed with. */
public enum Compression {
    NONE(0),
    GZIP(1),
    SNAPPY(2),
    LZ4(3),
    ZSTD(4);

    private static final Compression[] BY_ID = values();
    private static final int GZIP_BUFFER_BYTES = 8 * 1024;

    private final int id;

    Compression(int id) {
        this.id = id;
    }

    int id() {
        return id;
    }

    static boolean isKnown(int id) {
        return id < BY_ID.length;
    }

    static Compression of(int id) {
        if (!isKnown(id)) {
            throw new MalformedException("compression codec " + id + " is unknown");
        }
        return BY_ID[id];
    }

    /** The plain bytes behind {@code data}, whose reader index this moves. */
    Chunks inflate(ByteBuf data) throws IOException {
        return switch (this) {
            case NONE -> Chunks.of(data);
            case GZIP -> Chunks.of(new GZIPInputStream(new ByteBufInputStream(data), GZIP_BUFFER_BYTES));
            case SNAPPY -> new SnappyChunks(data);
            case LZ4 -> new Lz4Chunks(data);
            case ZSTD -> Chunks.of(ZstdFrames.open(data));
        };
    }

    OutputStream deflateInto(OutputStream out) throws IOException {
        return switch (this) {
            case NONE -> out;
            case GZIP -> new GZIPOutputStream(out, GZIP_BUFFER_BYTES);
            case SNAPPY -> new SnappyOutputStream(out);
            case LZ4 -> new LZ4FrameOutputStream(out, LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB);
            case ZSTD -> new ZstdOutputStreamNoFinalizer(out, RecyclingBufferPool.INSTANCE);
        };
    }
}
