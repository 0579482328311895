package io.tideline.protocol.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.tideline.protocol.wire.Varints;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds a batch as a producer sends it: at offset 0, with no leader epoch. */
public final class RecordBatchBuilder {
    /** A length, attributes, a timestamp delta and an offset delta, each at its longest. */
    private static final int MAX_RECORD_PREFIX_BYTES = 5 + 1 + 10 + 5;

    /** Room for the header, and then the records, so that a batch without compression is never copied. */
    private byte[] bytes;

    private int end = RecordBatch.HEADER_BYTES;
    private CompressionType compression = CompressionType.NONE;
    private long producerId = RecordBatch.NO_PRODUCER_ID;
    private int producerEpoch = -1;
    private int baseSequence = -1;
    private int recordCount;
    private long baseTimestamp;
    private long maxTimestamp = RecordBatch.NO_TIMESTAMP;

    public RecordBatchBuilder() {
        this(0);
    }

    public RecordBatchBuilder(int expectedBytes) {
        bytes = new byte[Math.max(RecordBatch.HEADER_BYTES, expectedBytes)];
    }

    /** The most that a record adds to a batch before compression. */
    public static long maxSizeOf(byte @Nullable [] key, byte @Nullable [] value, List<RecordHeader> headers) {
        return MAX_RECORD_PREFIX_BYTES + sizeOfContent(key, value, headers);
    }

    public RecordBatchBuilder compression(CompressionType compression) {
        this.compression = compression;
        return this;
    }

    public RecordBatchBuilder producer(long id, int epoch, int baseSequence) {
        if (epoch != (short) epoch) {
            throw new IllegalArgumentException("Producer epoch " + epoch + " does not fit 16 bits");
        }
        this.producerId = id;
        this.producerEpoch = epoch;
        this.baseSequence = baseSequence;
        return this;
    }

    public RecordBatchBuilder add(long timestamp, byte @Nullable [] key, byte @Nullable [] value) {
        return add(timestamp, key, value, List.of());
    }

    public RecordBatchBuilder add(
            long timestamp, byte @Nullable [] key, byte @Nullable [] value, List<RecordHeader> headers) {
        if (recordCount == 0) {
            baseTimestamp = timestamp;
        }
        maxTimestamp = Math.max(maxTimestamp, timestamp);
        long timestampDelta = timestamp - baseTimestamp;
        int offsetDelta = recordCount++;

        long size = 1
                + Varints.sizeOfSigned(timestampDelta)
                + Varints.sizeOfSigned(offsetDelta)
                + sizeOfContent(key, value, headers);
        int needed = Math.toIntExact(end + Varints.sizeOfSigned(size) + size);
        if (needed > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(needed, 2 * bytes.length));
        }
        write(size);
        bytes[end++] = 0;
        write(timestampDelta);
        write(offsetDelta);
        write(key);
        write(value);
        write(headers.size());
        for (int i = 0; i < headers.size(); i++) {
            write(headers.get(i).key().getBytes(UTF_8));
            write(headers.get(i).value());
        }
        return this;
    }

    /** Before compression, with the header. */
    public int sizeInBytes() {
        return end;
    }

    /** The batch, on the heap, where it need not be released. It may share this builder's memory, so this is the last call. */
    public RecordBatch build() {
        if (recordCount == 0) {
            throw new IllegalStateException("A batch needs at least one record");
        }
        ByteBuf whole = compression == CompressionType.NONE ? Unpooled.wrappedBuffer(bytes, 0, end) : deflate();
        whole.duplicate()
                .clear()
                .writeLong(0) // base offset
                .writeInt(whole.readableBytes() - RecordBatch.PREFIX_BYTES)
                .writeInt(-1) // leader epoch
                .writeByte(RecordBatch.MAGIC)
                .writeInt(0) // checksum
                .writeShort(compression.id())
                .writeInt(recordCount - 1)
                .writeLong(baseTimestamp)
                .writeLong(maxTimestamp)
                .writeLong(producerId)
                .writeShort(producerEpoch)
                .writeInt(baseSequence)
                .writeInt(recordCount);
        RecordBatch batch = RecordBatch.at(whole, 0);
        batch.renewChecksum();
        return batch;
    }

    private ByteBuf deflate() {
        ByteArrayOutputStream deflated = new ByteArrayOutputStream();
        deflated.write(bytes, 0, RecordBatch.HEADER_BYTES);
        try (OutputStream out = compression.deflateInto(deflated)) {
            out.write(bytes, RecordBatch.HEADER_BYTES, end - RecordBatch.HEADER_BYTES);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot compress a batch with " + compression, e);
        }
        return Unpooled.wrappedBuffer(deflated.toByteArray());
    }

    private void write(long number) {
        end = Varints.writeSigned(bytes, end, number);
    }

    private void write(byte @Nullable [] field) {
        write(field == null ? -1 : field.length);
        if (field != null) {
            System.arraycopy(field, 0, bytes, end, field.length);
            end += field.length;
        }
    }

    private static long sizeOfContent(byte @Nullable [] key, byte @Nullable [] value, List<RecordHeader> headers) {
        long size = sizeOf(key) + sizeOf(value) + Varints.sizeOfSigned(headers.size());
        for (int i = 0; i < headers.size(); i++) {
            size += sizeOf(headers.get(i).key().getBytes(UTF_8))
                    + sizeOf(headers.get(i).value());
        }
        return size;
    }

    private static long sizeOf(byte @Nullable [] field) {
        return field == null ? 1 : Varints.sizeOfSigned(field.length) + (long) field.length;
    }
}
