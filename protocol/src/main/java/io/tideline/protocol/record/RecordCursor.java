package io.tideline.protocol.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.protocol.wire.MalformedException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Walks the records of one batch and checks their structure. After each {@link #next()} the caller either skips the
 * record's content, which allocates nothing, or reads it.
 */
final class RecordCursor implements AutoCloseable {
    private static final int NULL_LENGTH = -1;

    private final RecordInput in;
    private final LongConsumer onClose;
    private final long baseTimestamp;
    private int recordsLeft;
    private int recordBytes;
    private long recordEnd;
    private long createTime;
    private int offsetDelta;
    private int keyLength;

    RecordCursor(RecordBatch batch) {
        this(batch, bytes -> {});
    }

    /** {@code onClose} is told how many plain bytes were read. */
    RecordCursor(RecordBatch batch, LongConsumer onClose) {
        this.onClose = onClose;
        baseTimestamp = batch.baseTimestamp();
        recordsLeft = batch.recordCount();
        if (recordsLeft < 0) {
            throw new MalformedException("the record count is " + recordsLeft);
        }
        in = new RecordInput(batch.compression(), batch.recordBytes());
    }

    boolean next() {
        if (recordsLeft == 0) {
            if (!in.atEnd()) {
                throw new MalformedException("the batch holds more than the records it counts");
            }
            return false;
        }
        recordsLeft--;
        recordBytes = in.readVarint();
        recordEnd = in.position() + recordBytes;
        in.skip(1); // A record's attributes have no meaning yet.
        createTime = baseTimestamp + in.readVarlong();
        offsetDelta = in.readVarint();
        keyLength = readLength("key length", NULL_LENGTH);
        return true;
    }

    /** The producer's timestamp, which a batch's append time overrides. */
    long createTime() {
        return createTime;
    }

    int offsetDelta() {
        return offsetDelta;
    }

    int recordBytes() {
        return recordBytes;
    }

    /** How many plain bytes have been read. */
    long position() {
        return in.position();
    }

    boolean hasKey() {
        return keyLength != NULL_LENGTH;
    }

    void skipContent() {
        in.skip(keyLength);
        skipAfterKey();
    }

    RecordKey readKey(long offset, long timestamp) {
        byte[] key = readNullable(keyLength);
        return new RecordKey(offset, timestamp, key, !skipAfterKey());
    }

    BatchRecord readContent(long offset, long timestamp) {
        byte[] key = readNullable(keyLength);
        byte[] value = readNullable(readLength("value length", NULL_LENGTH));
        int headerCount = readLength("header count", 0);
        List<RecordHeader> headers = headerCount == 0 ? List.of() : readHeaders(headerCount);
        checkRecordEnd();
        return new BatchRecord(offset, timestamp, key, value, headers);
    }

    ClippedRecord readClipped(long offset, long timestamp, ClippedRecord.Limits limits) {
        ClippedRecord.Part key = clipNullable(keyLength, limits.keyBytes());
        ClippedRecord.Part value = clipNullable(readLength("value length", NULL_LENGTH), limits.valueBytes());
        int headerCount = readLength("header count", 0);
        List<ClippedRecord.Pair> headers = new ArrayList<>();
        while (headers.size() < Math.min(headerCount, limits.headers())) {
            headers.add(new ClippedRecord.Pair(
                    clip(readLength("header key length", 0), limits.headerBytes()),
                    clipNullable(readLength("header value length", NULL_LENGTH), limits.headerBytes())));
        }
        in.skip((int) (recordEnd - in.position()));
        return new ClippedRecord(offset, timestamp, key, value, headers, headerCount);
    }

    @Override
    public void close() {
        onClose.accept(in.position());
        in.close();
    }

    private List<RecordHeader> readHeaders(int count) {
        List<RecordHeader> headers = new ArrayList<>();
        for (int left = count; left > 0; left--) {
            String name = new String(in.readBytes(readLength("header key length", 0)), UTF_8);
            headers.add(new RecordHeader(name, readNullable(readLength("header value length", NULL_LENGTH))));
        }
        return List.copyOf(headers);
    }

    /** Returns whether there is a value. */
    private boolean skipAfterKey() {
        int valueLength = readLength("value length", NULL_LENGTH);
        in.skip(valueLength);
        for (int left = readLength("header count", 0); left > 0; left--) {
            in.skip(readLength("header key length", 0));
            in.skip(readLength("header value length", NULL_LENGTH));
        }
        checkRecordEnd();
        return valueLength != NULL_LENGTH;
    }

    private ClippedRecord.@Nullable Part clipNullable(int length, int most) {
        return length == NULL_LENGTH ? null : clip(length, most);
    }

    private ClippedRecord.Part clip(int length, int most) {
        byte[] start = in.readBytes(Math.min(length, most));
        in.skip(length - start.length);
        return new ClippedRecord.Part(ByteBuffer.wrap(start), length);
    }

    private byte @Nullable [] readNullable(int length) {
        return length == NULL_LENGTH ? null : in.readBytes(length);
    }

    private int readLength(String what, int lowest) {
        int length = in.readVarint();
        if (length < lowest || length > recordEnd - in.position()) {
            throw new MalformedException("a " + what + " of " + length + " does not fit its record");
        }
        return length;
    }

    private void checkRecordEnd() {
        if (in.position() != recordEnd) {
            throw new MalformedException("a record's length disagrees with its content");
        }
    }
}
