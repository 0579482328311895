package io.tideline.protocol.record;

import io.netty.buffer.ByteBuf;
import io.tideline.protocol.wire.MalformedException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.zip.CRC32C;

/**
 * A view of one v2 record batch. It neither owns nor retains its buffer, and never moves the buffer's indexes.
 *
 * <p>Accessors need only the header to be present and believe what it says: bytes from a client go through {@link BatchValidator} first. Methods that look at records throw {@link MalformedException} if those are damaged.
 */
public final class RecordBatch {
    public static final int HEADER_BYTES = 61;

    /** The most that a compressed batch's records may inflate to, which bounds the time that one batch can take. */
    public static final int MAX_INFLATED_BYTES = 64 * 1024 * 1024;

    public static final long NO_PRODUCER_ID = -1;
    public static final long NO_TIMESTAMP = -1;

    static final byte MAGIC = 2;

    /** The base offset and the length field, which the length does not count. */
    static final int PREFIX_BYTES = 12;

    private static final int BASE_OFFSET_AT = 0;
    static final int LENGTH_AT = 8;
    private static final int LEADER_EPOCH_AT = 12;
    static final int MAGIC_AT = 16;
    private static final int CRC_AT = 17;
    static final int ATTRIBUTES_AT = 21;
    static final int LAST_OFFSET_DELTA_AT = 23;
    private static final int BASE_TIMESTAMP_AT = 27;
    static final int MAX_TIMESTAMP_AT = 35;
    private static final int PRODUCER_ID_AT = 43;
    private static final int PRODUCER_EPOCH_AT = 51;
    private static final int BASE_SEQUENCE_AT = 53;
    static final int RECORD_COUNT_AT = 57;

    static final int CODEC_BITS = 0x07;
    private static final int APPEND_TIME_BIT = 0x08;
    static final int TRANSACTIONAL_BIT = 0x10;
    private static final int CONTROL_BIT = 0x20;

    private final ByteBuf buffer;
    private final int index;

    private RecordBatch(ByteBuf buffer, int index) {
        this.buffer = buffer;
        this.index = index;
    }

    public static RecordBatch at(ByteBuf buffer, int index) {
        return new RecordBatch(buffer, index);
    }

    /**
     * The whole batches among the readable bytes. A partial last one, as a fetch may end with, is left out.
     *
     * @throws MalformedException if a batch's length is too small for its header
     */
    public static List<RecordBatch> split(ByteBuf records) {
        List<RecordBatch> batches = new ArrayList<>();
        int start = records.readerIndex();
        while (records.writerIndex() - start >= PREFIX_BYTES) {
            int length = records.getInt(start + LENGTH_AT);
            if (length < HEADER_BYTES - PREFIX_BYTES) {
                throw new MalformedException("a batch length of " + length + " is too small for a batch's header");
            }
            if (length > records.writerIndex() - start - PREFIX_BYTES) {
                break;
            }
            batches.add(at(records, start));
            start += PREFIX_BYTES + length;
        }
        return batches;
    }

    /** An unretained slice of the whole batch. */
    public ByteBuf bytes() {
        return buffer.slice(index, sizeInBytes());
    }

    public int sizeInBytes() {
        return PREFIX_BYTES + buffer.getInt(index + LENGTH_AT);
    }

    public long baseOffset() {
        return buffer.getLong(index + BASE_OFFSET_AT);
    }

    /** The last offset plus one. */
    public long endOffset() {
        return baseOffset() + lastOffsetDelta() + 1;
    }

    public int recordCount() {
        return buffer.getInt(index + RECORD_COUNT_AT);
    }

    /** Whether compaction has removed records from this batch. If not, it is as its producer sent it. */
    public boolean isThinned() {
        return recordCount() != lastOffsetDelta() + 1L;
    }

    /** Whether this only stands in for batches that compaction has removed, so that a log's offsets have no holes. */
    public boolean isGap() {
        return recordCount() == 0 && producerId() < 0;
    }

    public int leaderEpoch() {
        return buffer.getInt(index + LEADER_EPOCH_AT);
    }

    public long maxTimestamp() {
        return buffer.getLong(index + MAX_TIMESTAMP_AT);
    }

    /** Whether {@link #maxTimestamp()} is the leader's clock, and stands for every record's timestamp. */
    public boolean hasAppendTime() {
        return (attributes() & APPEND_TIME_BIT) != 0;
    }

    /** Negative unless the producer is idempotent. */
    public long producerId() {
        return buffer.getLong(index + PRODUCER_ID_AT);
    }

    public short producerEpoch() {
        return buffer.getShort(index + PRODUCER_EPOCH_AT);
    }

    public int baseSequence() {
        return buffer.getInt(index + BASE_SEQUENCE_AT);
    }

    /** The last record's sequence, which wraps to 0 at 2^31, or -1 if the batch has no sequences. */
    public int lastSequence() {
        int base = baseSequence();
        return base < 0 ? -1 : (base + lastOffsetDelta()) & Integer.MAX_VALUE;
    }

    public CompressionType compression() {
        return CompressionType.of(codecId());
    }

    /** Unlike {@link #compression}, this does not throw for an unknown codec. */
    public boolean isIn(CompressionType codec) {
        return codecId() == codec.id();
    }

    public boolean hasCurrentFormat() {
        return buffer.getByte(index + MAGIC_AT) == MAGIC;
    }

    public boolean checksumMatches() {
        return sizeInBytes() >= HEADER_BYTES && buffer.getInt(index + CRC_AT) == computeChecksum();
    }

    /** Sets the base offset and leader epoch. The checksum does not cover these fields, so it stays valid. */
    public void assign(long baseOffset, int leaderEpoch) {
        buffer.setLong(index + BASE_OFFSET_AT, baseOffset);
        buffer.setInt(index + LEADER_EPOCH_AT, leaderEpoch);
    }

    /** Makes this the next batch of an idempotent producer, and renews the checksum. */
    public void stampProducer(long id, short epoch, int baseSequence) {
        buffer.setLong(index + PRODUCER_ID_AT, id);
        buffer.setShort(index + PRODUCER_EPOCH_AT, epoch);
        buffer.setInt(index + BASE_SEQUENCE_AT, baseSequence);
        renewChecksum();
    }

    /** Makes this a part of its producer's transaction, and renews the checksum. */
    public void stampTransactional() {
        stamp(attributes() | TRANSACTIONAL_BIT, maxTimestamp());
    }

    void stampControl() {
        stamp(attributes() | TRANSACTIONAL_BIT | CONTROL_BIT, maxTimestamp());
    }

    /** Makes {@code millis} the timestamp of every record, and renews the checksum. */
    public void stampAppendTime(long millis) {
        stamp(attributes() | APPEND_TIME_BIT, millis);
    }

    /** The first record from {@code startOffset} on whose timestamp is {@code timestamp} or later. */
    public Optional<TimestampedOffset> firstAtOrAfter(long timestamp, long startOffset) {
        if (maxTimestamp() < timestamp) {
            return Optional.empty();
        }
        try (RecordCursor cursor = new RecordCursor(this)) {
            while (cursor.next()) {
                if (timestampAt(cursor) >= timestamp && offsetAt(cursor) >= startOffset) {
                    return Optional.of(new TimestampedOffset(timestampAt(cursor), offsetAt(cursor), leaderEpoch()));
                }
                cursor.skipContent();
            }
        }
        return Optional.empty();
    }

    /** Copies the records out one at a time. */
    public void forEachRecord(Consumer<BatchRecord> action) {
        try (RecordCursor cursor = new RecordCursor(this)) {
            while (cursor.next()) {
                action.accept(cursor.readContent(offsetAt(cursor), timestampAt(cursor)));
            }
        }
    }

    /**
     * Passes truncated records, from an offset on, to {@code action} until it returns false. Returns whether it reached
     * the end.
     */
    public boolean forEachClipped(long fromOffset, ClippedRecord.Limits limits, Predicate<ClippedRecord> action) {
        try (RecordCursor cursor = new RecordCursor(this)) {
            while (cursor.next()) {
                if (offsetAt(cursor) < fromOffset) {
                    cursor.skipContent();
                } else if (!action.test(cursor.readClipped(offsetAt(cursor), timestampAt(cursor), limits))) {
                    return false;
                }
            }
        }
        return true;
    }

    /** The greatest timestamp of the records before an offset, or {@link #NO_TIMESTAMP} if there are none. */
    public long maxTimestampBefore(long offset) {
        long greatest = NO_TIMESTAMP;
        if (baseOffset() < offset) {
            try (RecordCursor cursor = new RecordCursor(this)) {
                while (cursor.next() && offsetAt(cursor) < offset) {
                    greatest = Math.max(greatest, timestampAt(cursor));
                    cursor.skipContent();
                }
            }
        }
        return greatest;
    }

    /** Like {@link #forEachRecord}, but copies the keys alone. */
    public void forEachKey(Consumer<RecordKey> action) {
        try (RecordCursor cursor = new RecordCursor(this)) {
            while (cursor.next()) {
                action.accept(cursor.readKey(offsetAt(cursor), timestampAt(cursor)));
            }
        }
    }

    /** Copies all the records out. */
    public List<BatchRecord> records() {
        List<BatchRecord> records = new ArrayList<>();
        forEachRecord(records::add);
        return records;
    }

    @Override
    public String toString() {
        return "RecordBatch[offsets %d until %d, leader epoch %d, %d bytes]"
                .formatted(baseOffset(), endOffset(), leaderEpoch(), sizeInBytes());
    }

    int codecId() {
        return attributes() & CODEC_BITS;
    }

    public boolean isTransactional() {
        return (attributes() & TRANSACTIONAL_BIT) != 0;
    }

    /** Whether this is a control batch, which holds a transaction marker and no user record. */
    public boolean isControl() {
        return (attributes() & CONTROL_BIT) != 0;
    }

    int lastOffsetDelta() {
        return buffer.getInt(index + LAST_OFFSET_DELTA_AT);
    }

    long baseTimestamp() {
        return buffer.getLong(index + BASE_TIMESTAMP_AT);
    }

    /** All that follows the header, still compressed. */
    ByteBuf recordBytes() {
        return buffer.slice(index + HEADER_BYTES, sizeInBytes() - HEADER_BYTES);
    }

    /** Sets the timestamp type to CreateTime, and renews the checksum. */
    void stampCreateTime(long maxTimestamp) {
        stamp(attributes() & ~APPEND_TIME_BIT, maxTimestamp);
    }

    void renewChecksum() {
        buffer.setInt(index + CRC_AT, computeChecksum());
    }

    private void stamp(int attributes, long maxTimestamp) {
        buffer.setShort(index + ATTRIBUTES_AT, attributes);
        buffer.setLong(index + MAX_TIMESTAMP_AT, maxTimestamp);
        renewChecksum();
    }

    int attributes() {
        return buffer.getShort(index + ATTRIBUTES_AT);
    }

    private long offsetAt(RecordCursor cursor) {
        return baseOffset() + cursor.offsetDelta();
    }

    private long timestampAt(RecordCursor cursor) {
        return hasAppendTime() ? maxTimestamp() : cursor.createTime();
    }

    private int computeChecksum() {
        CRC32C crc = new CRC32C();
        // Not nioBuffer(), which would copy a composite buffer into one piece.
        for (ByteBuffer piece : buffer.nioBuffers(index + ATTRIBUTES_AT, sizeInBytes() - ATTRIBUTES_AT)) {
            crc.update(piece);
        }
        return (int) crc.getValue();
    }
}
