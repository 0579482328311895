package io.tideline.protocol.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.tideline.protocol.wire.Varints;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds a batch as a producer sends it: at offset 0, with no leader epoch. */
public final class RecordBatchBuilder {
    private final ByteBuf records = Unpooled.buffer();
    private Compression compression = Compression.NONE;
    private long producerId = RecordBatch.NO_PRODUCER_ID;
    private int producerEpoch = -1;
    private int baseSequence = -1;
    private int recordCount;
    private long baseTimestamp;
    private long maxTimestamp = RecordBatch.NO_TIMESTAMP;

    public RecordBatchBuilder compression(Compression compression) {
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
            long timestamp, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
        if (recordCount == 0) {
            baseTimestamp = timestamp;
        }
        maxTimestamp = Math.max(maxTimestamp, timestamp);
        long timestampDelta = timestamp - baseTimestamp;
        int offsetDelta = recordCount++;

        int size = 1 + Varints.sizeOfSigned(timestampDelta) + Varints.sizeOfSigned(offsetDelta);
        size += sizeOf(key) + sizeOf(value) + Varints.sizeOfSigned(headers.size());
        for (Header header : headers) {
            size += sizeOf(header.key().getBytes(UTF_8)) + sizeOf(header.value());
        }

        Varints.writeSigned(records, size);
        records.writeByte(0);
        Varints.writeSigned(records, timestampDelta);
        Varints.writeSigned(records, offsetDelta);
        write(key);
        write(value);
        Varints.writeSigned(records, headers.size());
        for (Header header : headers) {
            write(header.key().getBytes(UTF_8));
            write(header.value());
        }
        return this;
    }

    /** The batch, on a heap buffer of its own that need not be released. */
    public RecordBatch build() {
        if (recordCount == 0) {
            throw new IllegalStateException("A batch needs at least one record");
        }
        ByteBuf body = compression == Compression.NONE ? records.slice() : deflate();
        int size = RecordBatch.HEADER_BYTES + body.readableBytes();
        ByteBuf bytes = Unpooled.wrappedBuffer(new byte[size])
                .clear()
                .writeLong(0) // base offset
                .writeInt(size - RecordBatch.PREFIX_BYTES)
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
                .writeInt(recordCount)
                .writeBytes(body);
        RecordBatch batch = RecordBatch.at(bytes, 0);
        batch.renewChecksum();
        return batch;
    }

    private ByteBuf deflate() {
        ByteArrayOutputStream deflated = new ByteArrayOutputStream();
        try (OutputStream out = compression.deflateInto(deflated)) {
            records.getBytes(0, out, records.writerIndex());
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot compress a batch with " + compression, e);
        }
        return Unpooled.wrappedBuffer(deflated.toByteArray());
    }

    private void write(byte @Nullable [] bytes) {
        Varints.writeSigned(records, bytes == null ? -1 : bytes.length);
        if (bytes != null) {
            records.writeBytes(bytes);
        }
    }

    private static int sizeOf(byte @Nullable [] bytes) {
        return bytes == null ? 1 : Varints.sizeOfSigned(bytes.length) + bytes.length;
    }
}
