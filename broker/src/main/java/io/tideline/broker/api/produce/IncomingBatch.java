package io.tideline.broker.api.produce;

import io.netty.buffer.ByteBuf;
import io.tideline.broker.network.Transport;
import io.tideline.metadata.topic.AppendRules;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.record.BatchRecoder;
import io.tideline.protocol.record.BatchRules;
import io.tideline.protocol.record.BatchValidator;
import io.tideline.protocol.record.BatchVerdict;
import io.tideline.protocol.record.CompressionType;
import io.tideline.protocol.record.RecordBatch;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The batch that a producer sent for one partition, on its way to the form in which it is stored. For one thread at a
 * time.
 */
final class IncomingBatch {
    private static final int FRAMING_BYTES = 1024;

    private final BatchRules checks;
    private final AppendRules rules;

    private ByteBuf bytes;
    private @Nullable BatchVerdict verdict;
    private boolean isRecoded;

    IncomingBatch(ByteBuf sent, AppendRules rules, BatchRules checks) {
        this.bytes = sent;
        this.rules = rules;
        this.checks = checks;
    }

    /** Validates the batch at once, unless it has to be decompressed first. */
    void begin(BatchValidator validator) {
        if (!BatchValidator.isCompressed(bytes)) {
            verdict = validator.validate(bytes, checks);
        }
    }

    boolean needsInflating() {
        return verdict == null;
    }

    void inflate(BatchValidator validator) {
        if (verdict == null) {
            verdict = validator.validate(bytes, checks);
        }
    }

    /** The most memory that {@link #recode} can take. No codec and no renumbering doubles the records. */
    int roomToRecode() {
        return needsRecoding() ? (int) Math.min(rules.maxBatchBytes(), 2L * plainBytes() + FRAMING_BYTES) : 0;
    }

    /**
     * Recompresses or renumbers the batch if need be. Returns the memory that this has taken, at most
     * {@code roomBytes}.
     */
    int recode(int roomBytes) {
        if (!needsRecoding()) {
            return 0;
        }
        CompressionType codec = Objects.requireNonNullElse(rules.compression(), batch().compression());
        Optional<ByteBuf> recoded = BatchRecoder.recode(
                batch(),
                plainBytes(),
                codec,
                rules.compression() == null ? codec.defaultLevel() : rules.compressionLevel(),
                Math.min(rules.maxBatchBytes(), roomBytes),
                Transport.ALLOCATOR);
        if (recoded.isEmpty()) {
            String message = roomBytes < roomToRecode()
                    ? "In their topics' 'compression.type', the request's batches are larger than a request may be: send fewer at a time."
                    : "In the topic's 'compression.type' the batch has over %d bytes: send less, or raise 'max.message.bytes'."
                            .formatted(rules.maxBatchBytes());
            verdict = new BatchVerdict.Refused(new Refusal(ErrorCode.MESSAGE_TOO_LARGE, message), List.of());
            return 0;
        }
        bytes = recoded.get();
        isRecoded = true;
        return bytes.readableBytes();
    }

    BatchVerdict.@Nullable Refused refusal() {
        return verdict instanceof BatchVerdict.Refused refused ? refused : null;
    }

    RecordBatch batch() {
        return RecordBatch.at(bytes, bytes.readerIndex());
    }

    boolean takesAppendTime() {
        return rules.logAppendTime();
    }

    /** Releases a recoded batch. The bytes that were sent belong to the request. */
    void release() {
        if (isRecoded) {
            bytes.release();
        }
    }

    private boolean needsRecoding() {
        return !isRecoded
                && verdict instanceof BatchVerdict.Accepted accepted
                && (accepted.isMisnumbered() || (rules.compression() != null && !batch().isIn(rules.compression())));
    }

    private int plainBytes() {
        return ((BatchVerdict.Accepted) Objects.requireNonNull(verdict)).plainBytes();
    }
}
