package io.tideline.protocol.record;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.io.IOException;
import java.nio.ByteBuffer;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;
import net.jpountz.xxhash.StreamingXXHash32;
import net.jpountz.xxhash.XXHashFactory;
import org.jspecify.annotations.Nullable;

/**
 * Decompresses one LZ4 frame of independent blocks, which is all that Kafka's Java consumer reads. The library's own
 * stream is not used because a seven-byte header can make it allocate 8 MiB.
 */
final class Lz4Chunks implements Chunks {
    private static final LZ4SafeDecompressor DECOMPRESSOR =
            LZ4Factory.fastestInstance().safeDecompressor();
    private static final XXHashFactory HASHES = XXHashFactory.safeInstance();

    private static final int MAGIC = 0x184D2204;
    private static final int VERSION_1_INDEPENDENT_BLOCKS = 0x60;
    private static final int HAS_BLOCK_CHECKSUMS = 0x10;
    private static final int HAS_CONTENT_SIZE = 0x08;
    private static final int HAS_CONTENT_CHECKSUM = 0x04;
    private static final int OPTIONS = HAS_BLOCK_CHECKSUMS | HAS_CONTENT_SIZE | HAS_CONTENT_CHECKSUM;
    private static final int STORED_PLAIN = 0x8000_0000;

    /** No byte of a block can stand for more plain bytes than this. */
    private static final long MAX_RATIO = 255;

    private final ByteBuf data;
    private final int flags;
    private final int maxBlockBytes;
    private final long contentBytes;
    private final StreamingXXHash32 contentHash = HASHES.newStreamingHash32(0);
    private byte[] block = new byte[0];
    private byte[] plain = new byte[0];
    private long inflatedBytes;
    private boolean ended;

    Lz4Chunks(ByteBuf data) throws IOException {
        this.data = data;
        check(readInt() == MAGIC, "it is not an LZ4 frame");
        int descriptorStart = data.readerIndex();
        Chunks.require(data, 2);
        flags = data.readUnsignedByte();
        int blockDescriptor = data.readUnsignedByte();
        check((flags & ~OPTIONS) == VERSION_1_INDEPENDENT_BLOCKS, "it has linked blocks or unknown flags");
        check((blockDescriptor & 0xCF) == 0x40, "its block size is unknown");
        maxBlockBytes = 1 << (8 + 2 * (blockDescriptor >> 4));
        Chunks.require(data, has(HAS_CONTENT_SIZE) ? Long.BYTES + 1 : 1);
        contentBytes = has(HAS_CONTENT_SIZE) ? data.readLongLE() : 0;
        byte[] descriptor = ByteBufUtil.getBytes(data, descriptorStart, data.readerIndex() - descriptorStart);
        check(data.readByte() == (byte) (hash(descriptor, descriptor.length) >> 8), "its header checksum is wrong");
    }

    @Override
    public @Nullable ByteBuffer next() throws IOException {
        if (ended) {
            return null;
        }
        int blockHeader = readInt();
        if (blockHeader == 0) {
            readTrailer();
            return null;
        }
        int blockBytes = blockHeader & ~STORED_PLAIN;
        readBlock(blockBytes);
        ByteBuffer chunk =
                (blockHeader & STORED_PLAIN) != 0 ? ByteBuffer.wrap(block, 0, blockBytes) : inflate(blockBytes);
        inflatedBytes += chunk.remaining();
        if (has(HAS_CONTENT_CHECKSUM)) {
            contentHash.update(chunk.array(), 0, chunk.remaining());
        }
        return chunk;
    }

    private void readBlock(int blockBytes) throws IOException {
        check(blockBytes <= maxBlockBytes, "a block is larger than its frame allows");
        Chunks.require(data, blockBytes);
        if (block.length < blockBytes) {
            block = new byte[blockBytes];
        }
        data.readBytes(block, 0, blockBytes);
        check(!has(HAS_BLOCK_CHECKSUMS) || readInt() == hash(block, blockBytes), "a block's checksum is wrong");
    }

    private ByteBuffer inflate(int blockBytes) throws IOException {
        int room = (int) Math.min(maxBlockBytes, blockBytes * MAX_RATIO);
        if (plain.length < room) {
            plain = new byte[Math.min(maxBlockBytes, Math.max(room, 2 * plain.length))];
        }
        try {
            return ByteBuffer.wrap(plain, 0, DECOMPRESSOR.decompress(block, 0, blockBytes, plain, 0, plain.length));
        } catch (LZ4Exception e) {
            throw new IOException("a block is damaged", e);
        }
    }

    private void readTrailer() throws IOException {
        ended = true;
        check(!has(HAS_CONTENT_CHECKSUM) || readInt() == contentHash.getValue(), "its content checksum is wrong");
        // Encoders write a size of zero for "unknown".
        check(contentBytes == 0 || contentBytes == inflatedBytes, "it does not hold the bytes that it claims");
        check(!data.isReadable(), "bytes follow the frame");
    }

    private boolean has(int flag) {
        return (flags & flag) != 0;
    }

    private int readInt() throws IOException {
        Chunks.require(data, Integer.BYTES);
        return data.readIntLE();
    }

    private static int hash(byte[] bytes, int length) {
        return HASHES.hash32().hash(bytes, 0, length, 0);
    }

    private static void check(boolean holds, String otherwise) throws IOException {
        if (!holds) {
            throw new IOException(otherwise);
        }
    }
}
