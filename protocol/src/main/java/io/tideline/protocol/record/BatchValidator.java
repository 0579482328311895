package io.tideline.protocol.record;

import static io.tideline.protocol.ErrorCode.CORRUPT_MESSAGE;
import static io.tideline.protocol.ErrorCode.INVALID_RECORD;
import static io.tideline.protocol.ErrorCode.MESSAGE_TOO_LARGE;
import static io.tideline.protocol.ErrorCode.UNSUPPORTED_COMPRESSION_TYPE;

import io.netty.buffer.ByteBuf;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.wire.MalformedException;
import java.util.Optional;

/**
 * Decides whether what a producer sent for one partition may enter the log. One validator serves one request.
 *
 * <p>Producers retry {@code CORRUPT_MESSAGE}, so it is kept for damage that may have happened on the way. A batch that
 * is wrong under a good checksum was built wrong, and gets {@code INVALID_RECORD}.
 *
 * <p>Nothing is allocated per record. Uncompressed records are read where they lie; compressed ones are inflated a
 * block at a time, up to {@link RecordBatch#MAX_INFLATED_BYTES}.
 */
public final class BatchValidator {
    /** No batch is inflated once those before it have come to this, which bounds the time that a request takes. */
    private static final long MAX_INFLATED_REQUEST_BYTES = 4L * RecordBatch.MAX_INFLATED_BYTES;

    private long inflatedBytes;

    /**
     * Checks the readable bytes without moving the buffer's indexes. A refused batch is left untouched. An accepted one
     * has the true max timestamp and no append-time flag, for which its header may have been rewritten.
     */
    public Optional<Refusal> validate(ByteBuf records, BatchRules rules) {
        RecordBatch batch = RecordBatch.at(records, records.readerIndex());
        return checkFraming(records)
                .or(() -> checkBytes(batch, rules))
                .or(() -> checkHeader(batch, rules))
                .or(() -> checkRecords(batch, rules));
    }

    private static Optional<Refusal> checkFraming(ByteBuf records) {
        int sent = records.readableBytes();
        if (sent <= RecordBatch.MAGIC_AT) {
            return refuse(INVALID_RECORD, "The partition's " + sent + " bytes hold no record batch.");
        }
        byte magic = records.getByte(records.readerIndex() + RecordBatch.MAGIC_AT);
        if (magic != RecordBatch.MAGIC) {
            ErrorCode error = magic == 0 || magic == 1 ? INVALID_RECORD : CORRUPT_MESSAGE;
            return refuse(error, "The batch has format (magic) " + magic + ", and only format 2 is accepted.");
        }
        long claimed = (long) RecordBatch.PREFIX_BYTES + records.getInt(records.readerIndex() + RecordBatch.LENGTH_AT);
        if (claimed < RecordBatch.HEADER_BYTES) {
            return refuse(CORRUPT_MESSAGE, "The batch claims " + claimed + " bytes, too few for its own header.");
        }
        if (claimed > sent) {
            return refuse(INVALID_RECORD, "The batch claims " + claimed + " bytes, but only " + sent + " were sent.");
        }
        if (claimed < sent) {
            return refuse(INVALID_RECORD, "More bytes follow the first batch: send exactly one batch per partition.");
        }
        return Optional.empty();
    }

    private static Optional<Refusal> checkBytes(RecordBatch batch, BatchRules rules) {
        if (batch.sizeInBytes() > rules.maxBatchBytes()) {
            return refuse(
                    MESSAGE_TOO_LARGE,
                    "The batch has %d bytes and the topic takes %d: send less or raise 'max.message.bytes'."
                            .formatted(batch.sizeInBytes(), rules.maxBatchBytes()));
        }
        if (!batch.checksumMatches()) {
            return refuse(CORRUPT_MESSAGE, "The batch's checksum does not match its bytes.");
        }
        return Optional.empty();
    }

    private static Optional<Refusal> checkHeader(RecordBatch batch, BatchRules rules) {
        if (!Compression.isKnown(batch.codecId())) {
            return refuse(UNSUPPORTED_COMPRESSION_TYPE, "Compression codec " + batch.codecId() + " is unknown.");
        }
        if (batch.compression() == Compression.ZSTD && !rules.zstdAllowed()) {
            return refuse(UNSUPPORTED_COMPRESSION_TYPE, "A zstd batch needs version 7 or later of Produce.");
        }
        if (batch.baseOffset() != 0) {
            return refuse(INVALID_RECORD, "The batch's base offset is " + batch.baseOffset() + " and must be 0.");
        }
        if (batch.recordCount() <= 0) {
            return refuse(
                    INVALID_RECORD, "The batch's record count is " + batch.recordCount() + " and must be positive.");
        }
        if (batch.recordCount() != batch.lastOffsetDelta() + 1L) {
            return refuse(
                    INVALID_RECORD,
                    "The batch's record count of %d disagrees with its last offset delta of %d."
                            .formatted(batch.recordCount(), batch.lastOffsetDelta()));
        }
        if (batch.isControl()) {
            return refuse(INVALID_RECORD, "Only a broker may write a control batch.");
        }
        if (batch.isTransactional() && batch.producerId() < 0) {
            return refuse(INVALID_RECORD, "The batch is transactional, and has no producer id.");
        }
        if (batch.producerId() >= 0 && (batch.baseSequence() < 0 || batch.producerEpoch() < 0)) {
            return refuse(
                    INVALID_RECORD,
                    "Producer %d sent epoch %d and sequence %d, and neither may be negative."
                            .formatted(batch.producerId(), batch.producerEpoch(), batch.baseSequence()));
        }
        return Optional.empty();
    }

    private Optional<Refusal> checkRecords(RecordBatch batch, BatchRules rules) {
        boolean compressed = batch.compression() != Compression.NONE;
        if (compressed && inflatedBytes >= MAX_INFLATED_REQUEST_BYTES) {
            return refuse(
                    MESSAGE_TOO_LARGE,
                    "The request's batches inflate to more than %d bytes: send fewer at a time."
                            .formatted(MAX_INFLATED_REQUEST_BYTES));
        }
        long maxTimestamp = RecordBatch.NO_TIMESTAMP;
        int index = 0;
        try (RecordCursor cursor = new RecordCursor(batch, bytes -> inflatedBytes += compressed ? bytes : 0)) {
            for (; cursor.next(); index++) {
                cursor.skipContent();
                if (cursor.offsetDelta() != index) {
                    return refuse(
                            INVALID_RECORD, "Record " + index + " has offset delta " + cursor.offsetDelta() + ".");
                }
                if (rules.keysRequired() && !cursor.hasKey()) {
                    return refuse(INVALID_RECORD, "Record " + index + " has no key, which a compacted topic needs.");
                }
                maxTimestamp = Math.max(maxTimestamp, cursor.createTime());
            }
        } catch (InflationLimitException e) {
            return refuse(MESSAGE_TOO_LARGE, "The batch is too large: " + e.getMessage() + ".");
        } catch (MalformedException e) {
            return refuse(INVALID_RECORD, "The batch is malformed at record " + index + ": " + e.getMessage() + ".");
        }
        // Lookup by time and retention trust the header, and some clients leave it at -1.
        if (batch.maxTimestamp() != maxTimestamp || batch.hasAppendTime()) {
            batch.stampCreateTime(maxTimestamp);
        }
        return Optional.empty();
    }

    private static Optional<Refusal> refuse(ErrorCode error, String message) {
        return Optional.of(new Refusal(error, message));
    }
}
