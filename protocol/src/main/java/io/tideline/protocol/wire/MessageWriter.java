package io.tideline.protocol.wire;

import static io.tideline.protocol.wire.MessageReader.MAX_STRING_BYTES;
import static io.tideline.protocol.wire.MessageReader.NULL_LENGTH;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.CompositeByteBuf;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes the fields of one message at one version, for generated code. */
public final class MessageWriter {
    /** Below this, a copy costs less than two more pieces in a gathering write. */
    static final int MIN_SHARED_RECORD_BYTES = 4096;

    private final ByteBuf fields;
    private final int version;
    private final boolean flexible;
    private final List<Splice> splices = new ArrayList<>();
    private int splicedBytes;

    /** Records that belong at {@code index} of the fields. They are retained only once nothing more can fail. */
    private record Splice(int index, ByteBuf records) {}

    private MessageWriter(ByteBuf fields, int version, boolean flexible) {
        this.fields = fields;
        this.version = version;
        this.flexible = flexible;
    }

    /** What {@code content} writes, after its length. The caller owns the result. */
    static ByteBuf frame(ByteBufAllocator allocator, int version, boolean flexible, Consumer<MessageWriter> content) {
        ByteBuf fields = allocator.ioBuffer();
        try {
            MessageWriter out = new MessageWriter(fields.writeInt(0), version, flexible);
            content.accept(out);
            fields.setInt(0, out.sizeInBytes() - Integer.BYTES);
            return out.assemble();
        } finally {
            fields.release();
        }
    }

    public int version() {
        return version;
    }

    public void writeBool(boolean value) {
        fields.writeBoolean(value);
    }

    public void writeInt8(byte value) {
        fields.writeByte(value);
    }

    public void writeInt16(short value) {
        fields.writeShort(value);
    }

    public void writeUint16(int value) {
        if (value >>> Short.SIZE != 0) {
            throw new IllegalArgumentException(value + " does not fit 16 unsigned bits");
        }
        fields.writeShort(value);
    }

    public void writeInt32(int value) {
        fields.writeInt(value);
    }

    public void writeInt64(long value) {
        fields.writeLong(value);
    }

    public void writeFloat64(double value) {
        fields.writeDouble(value);
    }

    public void writeUuid(UUID value) {
        fields.writeLong(value.getMostSignificantBits()).writeLong(value.getLeastSignificantBits());
    }

    public void writeString(String value) {
        writeString(value, flexible);
    }

    public void writeNullableString(@Nullable String value) {
        writeNullableString(value, flexible);
    }

    public void writeBytes(ByteBuffer value) {
        writeLength(value.remaining());
        fields.writeBytes(value.duplicate());
    }

    public void writeNullableBytes(@Nullable ByteBuffer value) {
        if (value == null) {
            writeLength(NULL_LENGTH);
        } else {
            writeBytes(value);
        }
    }

    public void writeRecords(ByteBuf records) {
        int length = records.readableBytes();
        writeLength(length);
        if (length < MIN_SHARED_RECORD_BYTES) {
            fields.writeBytes(records, records.readerIndex(), length);
        } else {
            splices.add(new Splice(fields.writerIndex(), records.slice()));
            splicedBytes = Math.addExact(splicedBytes, length);
        }
    }

    public void writeNullableRecords(@Nullable ByteBuf records) {
        if (records == null) {
            writeLength(NULL_LENGTH);
        } else {
            writeRecords(records);
        }
    }

    public <T> void writeArray(List<T> values, BiConsumer<MessageWriter, T> element) {
        writeLength(values.size());
        for (T value : values) {
            element.accept(this, value);
        }
    }

    public <T> void writeNullableArray(@Nullable List<T> values, BiConsumer<MessageWriter, T> element) {
        if (values == null) {
            writeLength(NULL_LENGTH);
        } else {
            writeArray(values, element);
        }
    }

    public void writeStruct(Message struct) {
        struct.write(this);
    }

    public void writeNullableStruct(@Nullable Message struct) {
        fields.writeByte(struct == null ? -1 : 1);
        if (struct != null) {
            struct.write(this);
        }
    }

    /** Writes nothing in a version without tagged fields. */
    public void writeTagCount(int count) {
        if (flexible) {
            Varints.writeUnsigned(fields, count);
        }
    }

    /** The field's length comes first and has no fixed width, so the field is written to a temporary buffer. */
    public void writeTaggedField(int tag, Consumer<MessageWriter> content) {
        ByteBuf field = frame(fields.alloc(), version, flexible, content);
        try {
            Varints.writeUnsigned(fields, tag);
            Varints.writeUnsigned(fields, field.readInt());
            fields.writeBytes(field);
        } finally {
            field.release();
        }
    }

    /** For a field that only other versions allow to be null. */
    public <T> T present(@Nullable T value, String field) {
        if (value == null) {
            throw new IllegalArgumentException("'" + field + "' cannot be null in version " + version);
        }
        return value;
    }

    public IllegalArgumentException cannotCarry(String field) {
        return new IllegalArgumentException("'" + field + "' is set, and version " + version + " cannot carry it");
    }

    void writeNullableString(@Nullable String value, boolean compact) {
        if (value == null) {
            writeStringLength(NULL_LENGTH, compact);
        } else {
            writeString(value, compact);
        }
    }

    private void writeString(String value, boolean compact) {
        int length = ByteBufUtil.utf8Bytes(value);
        if (length > MAX_STRING_BYTES) {
            throw new IllegalArgumentException(
                    "A string of " + length + " bytes is over the limit of " + MAX_STRING_BYTES);
        }
        writeStringLength(length, compact);
        ByteBufUtil.reserveAndWriteUtf8(fields, value, length);
    }

    private void writeStringLength(int length, boolean compact) {
        if (compact) {
            Varints.writeUnsigned(fields, length + 1L);
        } else {
            fields.writeShort(length);
        }
    }

    private void writeLength(int length) {
        if (flexible) {
            Varints.writeUnsigned(fields, length + 1L);
        } else {
            fields.writeInt(length);
        }
    }

    private int sizeInBytes() {
        return Math.addExact(fields.writerIndex(), splicedBytes);
    }

    private ByteBuf assemble() {
        if (splices.isEmpty()) {
            return fields.retain();
        }
        // Netty merges the pieces of a composite, by copying, when there are more than it was told to expect.
        CompositeByteBuf frame = fields.alloc().compositeBuffer(2 * splices.size() + 1);
        int from = 0;
        for (Splice splice : splices) {
            frame.addComponent(true, fields.retainedSlice(from, splice.index() - from));
            frame.addComponent(true, splice.records().retain());
            from = splice.index();
        }
        return frame.addComponent(true, fields.retainedSlice(from, fields.writerIndex() - from));
    }
}
