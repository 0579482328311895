package io.tideline.log.disk;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Turns a run of bytes of any length into large writes of whole blocks, through a buffer that it borrows. */
public final class BlockWriter {
    private static final byte[] ZEROS = new byte[Blocks.BYTES];

    /** Where the blocks go. */
    public interface Target {
        void write(ByteBuffer blocks, long position) throws IOException;
    }

    private final ByteBuffer staging;
    private final Target target;
    private long position;

    /** Starts a run at a block boundary. {@code staging} comes from {@link Blocks#allocate}. */
    public BlockWriter(ByteBuffer staging, Target target, long position) {
        this.staging = staging.clear();
        this.target = target;
        this.position = position;
    }

    public void put(ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            int length = Math.min(bytes.remaining(), staging.remaining());
            staging.put(staging.position(), bytes, bytes.position(), length);
            staging.position(staging.position() + length);
            bytes.position(bytes.position() + length);
            if (!staging.hasRemaining()) {
                writeStaged();
            }
        }
    }

    /** The bytes put so far into the last block, if they do not fill it. */
    public ByteBuffer partialBlock() {
        int start = (int) Blocks.roundDown(staging.position());
        return staging.slice(start, staging.position() - start);
    }

    /** Pads the last block with zeros and writes what is left. */
    public void finish() throws IOException {
        staging.put(ZEROS, 0, (int) Blocks.roundUp(staging.position()) - staging.position());
        if (staging.position() > 0) {
            writeStaged();
        }
    }

    private void writeStaged() throws IOException {
        int length = staging.position();
        target.write(staging.flip(), position);
        position += length;
        staging.clear();
    }
}
