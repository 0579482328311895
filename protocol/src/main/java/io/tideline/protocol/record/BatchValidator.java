package io.tideline.protocol.record;

import static io.tideline.protocol.ErrorCode.CORRUPT_MESSAGE;
import static io.tideline.protocol.ErrorCode.INVALID_RECORD;
import static io.tideline.protocol.ErrorCode.MESSAGE_TOO_LARGE;
import static io.tideline.protocol.ErrorCode.UNSUPPORTED_COMPRESSION_TYPE;

import io.netty.buffer.ByteBuf;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.wire.MalformedException;
import java.util.ArrayList;
import java.util.List;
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
    /** The most that one request's batches may decompress to, which bounds the time that it takes. */
    private static final long MAX_INFLATED_REQUEST_BYTES = 4L * RecordBatch.MAX_INFLATED_BYTES;

    /** Beyond this many record errors in a request, only the first bad record of each batch is reported. */
    private static final int MAX_RECORD_ERRORS = 2_000;

    private long inflatedBytes;
    private int recordErrors;

    /**
     * Checks the readable bytes without moving the buffer's indexes. A refused batch is left untouched. An accepted one
     * has the true max timestamp and no append-time flag, for which its header may have been rewritten.
     */
    public BatchVerdict validate(ByteBuf records, BatchRules rules) {
        RecordBatch batch = RecordBatch.at(records, records.readerIndex());
        Optional<Refusal> refusal =
                checkFraming(records).or(() -> checkBytes(batch, rules)).or(() -> checkHeader(batch, rules));
        return refusal.isPresent() ? new BatchVerdict.Refused(refusal.get(), List.of()) : checkRecords(batch, rules);
    }

    /** Whether {@link #validate} would have to inflate these bytes, and so may take long. */
    public static boolean isCompressed(ByteBuf records) {
        return records.readableBytes() >= RecordBatch.HEADER_BYTES
                && RecordBatch.at(records, records.readerIndex()).codecId() != 0;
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
                    "The batch has %d bytes and the topic takes %d: send less, or raise its 'max.message.bytes' or the nodes' 'message.max.bytes'."
                            .formatted(batch.sizeInBytes(), rules.maxBatchBytes()));
        }
        if (!batch.checksumMatches()) {
            return refuse(CORRUPT_MESSAGE, "The batch's checksum does not match its bytes.");
        }
        return Optional.empty();
    }

    private static Optional<Refusal> checkHeader(RecordBatch batch, BatchRules rules) {
        if (!CompressionType.isKnown(batch.codecId())) {
            return refuse(UNSUPPORTED_COMPRESSION_TYPE, "Compression codec " + batch.codecId() + " is unknown.");
        }
        if (batch.compression() == CompressionType.ZSTD && !rules.zstdAllowed()) {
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

    private BatchVerdict checkRecords(RecordBatch batch, BatchRules rules) {
        boolean compressed = batch.compression() != CompressionType.NONE;
        if (compressed && inflatedBytes >= MAX_INFLATED_REQUEST_BYTES) {
            return tooLarge("The request's batches inflate to more than %d bytes: send fewer at a time."
                    .formatted(MAX_INFLATED_REQUEST_BYTES));
        }
        List<BatchVerdict.RecordError> errors = new ArrayList<>();
        boolean hasBadTimestamp = false;
        boolean isMisnumbered = false;
        long maxTimestamp = RecordBatch.NO_TIMESTAMP;
        int plainBytes = 0;
        int index = 0;
        try (RecordCursor cursor = new RecordCursor(batch, bytes -> inflatedBytes += compressed ? bytes : 0)) {
            for (; cursor.next(); index++) {
                cursor.skipContent();
                long time = cursor.createTime();
                boolean isUntimely = (time < rules.earliestMillis() || time > rules.latestMillis())
                        && time != RecordBatch.NO_TIMESTAMP;
                boolean isTooLarge = compressed && cursor.recordBytes() > rules.maxRecordBytes();
                if (isUntimely || isTooLarge || (rules.keysRequired() && !cursor.hasKey())) {
                    hasBadTimestamp |= isUntimely;
                    if (errors.isEmpty() || recordErrors < MAX_RECORD_ERRORS) {
                        recordErrors++;
                        errors.add(new BatchVerdict.RecordError(
                                index, "Record " + index + " " + flawOf(cursor, rules, isUntimely, isTooLarge)));
                    }
                }
                isMisnumbered |= cursor.offsetDelta() != index;
                maxTimestamp = Math.max(maxTimestamp, time);
            }
            plainBytes = (int) cursor.position();
        } catch (InflationLimitException e) {
            return tooLarge("The batch is too large: " + e.getMessage() + ".");
        } catch (MalformedException e) {
            errors.add(new BatchVerdict.RecordError(
                    Math.min(index, batch.recordCount() - 1),
                    "The batch is malformed at record " + index + ": " + e.getMessage() + "."));
        }
        if (!errors.isEmpty()) {
            return new BatchVerdict.Refused(
                    new Refusal(
                            hasBadTimestamp ? ErrorCode.INVALID_TIMESTAMP : INVALID_RECORD,
                            errors.get(0).message()),
                    errors);
        }
        // Lookup by time and retention trust the header, and some clients leave it at -1.
        if (batch.maxTimestamp() != maxTimestamp || batch.hasAppendTime()) {
            batch.stampCreateTime(maxTimestamp);
        }
        return new BatchVerdict.Accepted(plainBytes, isMisnumbered);
    }

    private static String flawOf(RecordCursor cursor, BatchRules rules, boolean isUntimely, boolean isTooLarge) {
        if (isUntimely) {
            boolean isLate = cursor.createTime() > rules.latestMillis();
            return "has timestamp %d, %s than the %d that 'message.timestamp.%s.max.ms' allows: stamp it in milliseconds, or raise that."
                    .formatted(
                            cursor.createTime(),
                            isLate ? "later" : "earlier",
                            isLate ? rules.latestMillis() : rules.earliestMillis(),
                            isLate ? "after" : "before");
        }
        return isTooLarge
                ? "inflates to %d bytes, and 'max.decompressed.message.bytes' is %d."
                        .formatted(cursor.recordBytes(), rules.maxRecordBytes())
                : "has no key, which a compacted topic needs.";
    }

    private static BatchVerdict tooLarge(String message) {
        return new BatchVerdict.Refused(new Refusal(MESSAGE_TOO_LARGE, message), List.of());
    }

    private static Optional<Refusal> refuse(ErrorCode error, String message) {
        return Optional.of(new Refusal(error, message));
    }
}
