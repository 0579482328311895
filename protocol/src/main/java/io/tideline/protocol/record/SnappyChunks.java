package io.tideline.protocol.record;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/**
 * Inflates snappy in both forms that clients send: blocks in xerial's framing, or one raw block. The library's own
 * stream is not used because it allocates whatever a block claims.
 */
final class SnappyChunks implements Chunks {
    private static final long XERIAL_MAGIC = 0x82_53_4E_41_50_50_59_00L;
    private static final int XERIAL_HEADER_BYTES = 16;

    /** Up to this size, trusting a block's declared length is cheaper than validating the block first. */
    private static final int TRUSTED_CLAIM_BYTES = 64 * 1024;

    private final ByteBuf data;
    private final boolean framed;
    private byte[] block = new byte[0];
    private byte[] plain = new byte[0];

    SnappyChunks(ByteBuf data) {
        this.data = data;
        this.framed = atXerialHeader();
    }

    @Override
    public @Nullable ByteBuffer next() throws IOException {
        // Framed streams may be concatenated, so a header can stand before any block.
        while (framed && atXerialHeader()) {
            data.skipBytes(XERIAL_HEADER_BYTES);
        }
        if (!data.isReadable()) {
            return null;
        }
        int blockBytes = framed ? readBlockLength() : data.readableBytes();
        if (block.length < blockBytes) {
            block = new byte[blockBytes];
        }
        data.readBytes(block, 0, blockBytes);
        makeRoomToInflate(blockBytes);
        return ByteBuffer.wrap(plain, 0, Snappy.uncompress(block, 0, blockBytes, plain, 0));
    }

    private boolean atXerialHeader() {
        return data.isReadable(XERIAL_HEADER_BYTES) && data.getLong(data.readerIndex()) == XERIAL_MAGIC;
    }

    private int readBlockLength() throws IOException {
        Chunks.require(data, Integer.BYTES);
        int blockBytes = data.readInt();
        Chunks.require(data, blockBytes);
        return blockBytes;
    }

    /** The native code writes as many bytes as the block claims, and never looks at the array's length. */
    private void makeRoomToInflate(int blockBytes) throws IOException {
        int claimed = Snappy.uncompressedLength(block, 0, blockBytes);
        if (claimed < 0 || (claimed > TRUSTED_CLAIM_BYTES && !Snappy.isValidCompressedBuffer(block, 0, blockBytes))) {
            throw new IOException("a block does not hold the bytes that it claims");
        }
        if (claimed > RecordBatch.MAX_INFLATED_BYTES) {
            throw new InflationLimitException();
        }
        if (plain.length < claimed) {
            plain = new byte[claimed];
        }
    }
}
