package io.tideline.protocol.record;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import io.tideline.protocol.wire.MalformedException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.xxhash.XXHashFactory;
import org.xerial.snappy.SnappyOutputStream;

/** The codecs that a batch's records may be compressed with. */
public enum CompressionType {
    NONE(0),
    GZIP(1),
    SNAPPY(2),
    LZ4(3),
    ZSTD(4);

    private static final CompressionType[] BY_ID = values();
    private static final int GZIP_BUFFER_BYTES = 8 * 1024;

    /** Kafka's default level, which selects the fast compressor rather than a level of the high-compression one. */
    private static final int LZ4_FAST_LEVEL = 9;

    private final int id;

    CompressionType(int id) {
        this.id = id;
    }

    int id() {
        return id;
    }

    public int defaultLevel() {
        return switch (this) {
            case NONE, SNAPPY -> 0;
            case GZIP -> Deflater.DEFAULT_COMPRESSION;
            case LZ4 -> LZ4_FAST_LEVEL;
            case ZSTD -> Zstd.defaultCompressionLevel();
        };
    }

    static boolean isKnown(int id) {
        return id < BY_ID.length;
    }

    static CompressionType of(int id) {
        if (!isKnown(id)) {
            throw new MalformedException("compression codec " + id + " is unknown");
        }
        return BY_ID[id];
    }

    /** Decompresses {@code data}, and moves its reader index. */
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

    /** Compresses about {@code plainBytes} bytes, at a level as Kafka's settings define it. */
    OutputStream deflateInto(OutputStream out, int level, int plainBytes) throws IOException {
        if (this == GZIP) {
            return new GZIPOutputStream(out, GZIP_BUFFER_BYTES) {
                {
                    def.setLevel(level);
                }
            };
        }
        if (this == LZ4 && level != LZ4_FAST_LEVEL) {
            return new LZ4FrameOutputStream(
                    out,
                    LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB,
                    -1,
                    LZ4Factory.fastestInstance().highCompressor(level),
                    XXHashFactory.fastestInstance().hash32(),
                    LZ4FrameOutputStream.FLG.Bits.BLOCK_INDEPENDENCE);
        }
        if (this == ZSTD) {
            ZstdOutputStreamNoFinalizer zstd =
                    new ZstdOutputStreamNoFinalizer(out, RecyclingBufferPool.INSTANCE, level);
            if (level > Zstd.defaultCompressionLevel()) {
                // A stream of unknown size gets the level's largest tables, which take up to 700 MB.
                int log = Math.max(10, Math.min(22, Integer.SIZE - Integer.numberOfLeadingZeros(plainBytes)));
                zstd.setWindowLog(log).setChainLog(log).setHashLog(log);
            }
            return zstd;
        }
        return deflateInto(out);
    }
}
