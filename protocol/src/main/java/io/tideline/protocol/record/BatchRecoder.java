package io.tideline.protocol.record;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.tideline.protocol.wire.Varints;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Optional;

/**
 * Recompresses a valid batch with another codec, and numbers its records from 0. Only the result is held in memory
 * whole.
 */
public final class BatchRecoder {
    private static final int SCRATCH_BYTES = 16 << 10;

    /** A length, attributes, a timestamp delta and an offset delta, each at its longest. */
    private static final int MAX_PREFIX_BYTES = 5 + 1 + 10 + 5;

    private BatchRecoder() {}

    /** Returns a buffer for the caller to release, or nothing if the batch would have more than {@code maxBytes}. */
    public static Optional<ByteBuf> recode(
            RecordBatch batch,
            int plainBytes,
            CompressionType codec,
            int level,
            int maxBytes,
            ByteBufAllocator allocator) {
        int expectedBytes =
                codec == CompressionType.NONE ? RecordBatch.HEADER_BYTES + plainBytes : batch.sizeInBytes() / 2;
        ByteBuf recoded = allocator.buffer(Math.max(0, Math.min(maxBytes, expectedBytes)));
        boolean isDone = false;
        try {
            recoded.writeBytes(batch.bytes(), RecordBatch.HEADER_BYTES);
            BoundedOutput stored = new BoundedOutput(recoded, maxBytes);
            try (OutputStream out =
                    new BufferedOutputStream(codec.deflateInto(stored, level, plainBytes), SCRATCH_BYTES)) {
                copyRecords(batch, out, stored);
            }
            if (stored.hasOverflowed) {
                return Optional.empty();
            }
            recoded.setInt(RecordBatch.LENGTH_AT, recoded.readableBytes() - RecordBatch.PREFIX_BYTES)
                    .setShort(RecordBatch.ATTRIBUTES_AT, (batch.attributes() & ~RecordBatch.CODEC_BITS) | codec.id());
            RecordBatch.at(recoded, 0).renewChecksum();
            isDone = true;
            return Optional.of(recoded);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot compress a batch with " + codec, e);
        } finally {
            if (!isDone) {
                recoded.release();
            }
        }
    }

    private static void copyRecords(RecordBatch batch, OutputStream out, BoundedOutput stored) throws IOException {
        byte[] scratch = new byte[SCRATCH_BYTES];
        byte[] prefix = new byte[MAX_PREFIX_BYTES];
        try (RecordInput in = new RecordInput(batch.compression(), batch.recordBytes())) {
            for (int index = 0; index < batch.recordCount() && !stored.hasOverflowed; index++) {
                long end = in.readVarint() + in.position();
                byte attributes = in.readByte();
                long timestampDelta = in.readVarlong();
                in.readVarint();
                int restBytes = (int) (end - in.position());

                int length = Varints.writeSigned(
                        prefix, 0, 1L + Varints.sizeOfSigned(timestampDelta) + Varints.sizeOfSigned(index) + restBytes);
                prefix[length++] = attributes;
                length = Varints.writeSigned(prefix, Varints.writeSigned(prefix, length, timestampDelta), index);
                out.write(prefix, 0, length);
                in.copyTo(out, restBytes, scratch);
            }
        }
    }

    /** Drops what does not fit and does not throw, since a codec that fails in {@code close} keeps its native memory. */
    private static final class BoundedOutput extends OutputStream {
        private final ByteBuf buffer;
        private final int maxBytes;
        private boolean hasOverflowed;

        BoundedOutput(ByteBuf buffer, int maxBytes) {
            this.buffer = buffer;
            this.maxBytes = maxBytes;
        }

        @Override
        public void write(int single) {
            write(new byte[] {(byte) single}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            hasOverflowed |= length > maxBytes - buffer.readableBytes();
            if (!hasOverflowed) {
                buffer.writeBytes(bytes, offset, length);
            }
        }
    }
}
