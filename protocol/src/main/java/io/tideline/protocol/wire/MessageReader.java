package io.tideline.protocol.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads the fields of one message at one version, for generated code. It trusts nothing: each length and count is held
 * against the bytes that remain before anything is allocated for it, and every failure is a {@link MalformedException}.
 */
public final class MessageReader {
    static final int NULL_LENGTH = -1;
    static final int MAX_STRING_BYTES = Short.MAX_VALUE;
    private static final int MAX_PRESIZED_ELEMENTS = 256;

    private final ByteBuf frame;
    private final int version;
    private final boolean flexible;
    private final int maxElements;
    private int elements;

    /** Where the frame ends, or the tagged field that is being read. */
    private int end;

    MessageReader(ByteBuf frame, int version, boolean flexible, int maxElements) {
        this.frame = frame;
        this.version = version;
        this.flexible = flexible;
        this.maxElements = maxElements;
        this.end = frame.writerIndex();
    }

    public int version() {
        return version;
    }

    int elements() {
        return elements;
    }

    public boolean readBool() {
        return readInt8() != 0;
    }

    public byte readInt8() {
        return require(Byte.BYTES).readByte();
    }

    public short readInt16() {
        return require(Short.BYTES).readShort();
    }

    public int readUint16() {
        return require(Short.BYTES).readUnsignedShort();
    }

    public int readInt32() {
        return require(Integer.BYTES).readInt();
    }

    public long readInt64() {
        return require(Long.BYTES).readLong();
    }

    public double readFloat64() {
        return require(Double.BYTES).readDouble();
    }

    public UUID readUuid() {
        return new UUID(readInt64(), readInt64());
    }

    public String readString() {
        return present(readNullableString(), "a string");
    }

    public @Nullable String readNullableString() {
        int length = fitting(flexible ? readUnsignedVarint() - 1 : readInt16(), "a string length");
        if (length == NULL_LENGTH) {
            return null;
        }
        if (length <= MAX_STRING_BYTES) {
            String text = frame.readCharSequence(length, UTF_8).toString();
            // A byte that is not UTF-8 becomes a character of three, and replies must be able to repeat the string.
            if (length <= MAX_STRING_BYTES / 3 || ByteBufUtil.utf8Bytes(text) <= MAX_STRING_BYTES) {
                return text;
            }
        }
        throw new MalformedException("a string is longer than " + MAX_STRING_BYTES + " bytes");
    }

    public ByteBuffer readBytes() {
        return present(readNullableBytes(), "a byte string");
    }

    /** A copy, since these are small and are kept long after their frame. */
    public @Nullable ByteBuffer readNullableBytes() {
        ByteBuf slice = readNullableRecords();
        return slice == null ? null : ByteBuffer.wrap(ByteBufUtil.getBytes(slice));
    }

    public ByteBuf readRecords() {
        return present(readNullableRecords(), "a set of records");
    }

    /** An unretained slice of the frame. */
    public @Nullable ByteBuf readNullableRecords() {
        int length = readLength("a byte length");
        if (length == NULL_LENGTH) {
            return null;
        }
        return length == 0 ? Unpooled.EMPTY_BUFFER : frame.readSlice(length);
    }

    public <T> List<T> readArray(Function<MessageReader, T> element) {
        return present(readNullableArray(element), "an array");
    }

    public <T> @Nullable List<T> readNullableArray(Function<MessageReader, T> element) {
        int count = readLength("an array length");
        if (count == NULL_LENGTH) {
            return null;
        }
        if (count == 0) {
            return List.of();
        }
        countElements(count);
        List<T> list = new ArrayList<>(Math.min(count, MAX_PRESIZED_ELEMENTS));
        for (int i = 0; i < count; i++) {
            list.add(element.apply(this));
        }
        return Collections.unmodifiableList(list);
    }

    public <T> @Nullable T readNullableStruct(Function<MessageReader, T> struct) {
        return readInt8() < 0 ? null : struct.apply(this);
    }

    public void skipTaggedFields() {
        for (int left = readTagCount(); left > 0; left--) {
            readTag();
            leaveTaggedField(enterTaggedField());
        }
    }

    /** Zero in a version without tagged fields. */
    public int readTagCount() {
        int count = flexible ? fitting(readUnsignedVarint(), "a tagged field count") : 0;
        countElements(count);
        return count;
    }

    public int readTag() {
        return readUnsignedVarint();
    }

    /** Confines reading to the tagged field that follows, and returns what {@link #leaveTaggedField} needs. */
    public int enterTaggedField() {
        int length = fitting(readUnsignedVarint(), "a tagged field length");
        int outerEnd = end;
        end = frame.readerIndex() + length;
        return outerEnd;
    }

    /** Skips what was not read of the field: all of it, if its tag is unknown. */
    public void leaveTaggedField(int outerEnd) {
        frame.readerIndex(end);
        end = outerEnd;
    }

    private int readLength(String what) {
        return fitting(flexible ? readUnsignedVarint() - 1 : readInt32(), what);
    }

    private int readUnsignedVarint() {
        long value = 0;
        for (int shift = 0; shift < Integer.SIZE; shift += 7) {
            byte next = readInt8();
            value |= (next & 0x7FL) << shift;
            if (next >= 0 && value <= Integer.MAX_VALUE) {
                return (int) value;
            }
        }
        throw new MalformedException("a varint does not fit 31 bits");
    }

    /**
     * Checks a length against the remaining bytes. It works for counts too, since every element takes at least a byte.
     */
    private int fitting(int length, String what) {
        if (length < NULL_LENGTH || length > remaining()) {
            throw new MalformedException(what + " of " + length + " does not fit the " + remaining() + " bytes left");
        }
        return length;
    }

    private void countElements(int count) {
        if (count > maxElements - elements) {
            throw new MalformedException("the message has more than " + maxElements + " array elements");
        }
        elements += count;
    }

    private ByteBuf require(int bytes) {
        if (bytes > remaining()) {
            throw new MalformedException("the message is cut short");
        }
        return frame;
    }

    public int remaining() {
        return end - frame.readerIndex();
    }

    private static <T> T present(@Nullable T value, String what) {
        if (value == null) {
            throw new MalformedException(what + " is null where it may not be");
        }
        return value;
    }
}
