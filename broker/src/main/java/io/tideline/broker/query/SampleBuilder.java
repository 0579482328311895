package io.tideline.broker.query;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import io.tideline.protocol.record.ClippedRecord;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides which records match a {@link SampleRequest}, and how much of each goes into the response. */
public final class SampleBuilder {
    /** The longest key or value that is searched, validated as JSON or returned whole. */
    public static final int MAX_WHOLE_BYTES = 4 << 20;

    private static final int PAGE_VALUE_BYTES = 4 << 10;
    private static final int PAGE_OTHER_BYTES = 256;
    private static final int MAX_HEADERS = 16;

    private final SampleRequest request;
    private final String text;
    private final ClippedRecord.Limits shown;

    SampleBuilder(SampleRequest request) {
        this.request = request;
        this.text = request.getText().toString(ISO_8859_1);
        int otherBytes = request.getValueBytes() > 0 ? PAGE_VALUE_BYTES : PAGE_OTHER_BYTES;
        int valueBytes = Math.min(MAX_WHOLE_BYTES, Math.max(PAGE_VALUE_BYTES, request.getValueBytes()));
        this.shown = new ClippedRecord.Limits(otherBytes, valueBytes, otherBytes, MAX_HEADERS);
    }

    /** How much of a record {@link #sample} has to see. */
    ClippedRecord.Limits limits() {
        boolean searchesText = !text.isEmpty();
        return new ClippedRecord.Limits(
                searchesText
                        ? MAX_WHOLE_BYTES
                        : Math.max(shown.keyBytes(), request.getKey().size()),
                searchesText || request.getJudgesJson() ? MAX_WHOLE_BYTES : shown.valueBytes(),
                shown.headerBytes(),
                shown.headers());
    }

    /** Empty if the record does not match. */
    Optional<SampledRecord.Builder> sample(ClippedRecord record) {
        if (request.hasKey() && !isKey(record.key())) {
            return Optional.empty();
        }
        boolean isFound = text.isEmpty() || hasText(record.key()) || hasText(record.value());
        if (!isFound && !isCut(record.key()) && !isCut(record.value())) {
            return Optional.empty();
        }
        SampledRecord.Builder sampled = SampledRecord.newBuilder()
                .setOffset(record.offset())
                .setTimestamp(record.timestamp())
                .setHeaderCount(record.headerCount())
                .setUnsearched(!isFound);
        clipOf(record.key(), shown.keyBytes()).ifPresent(sampled::setKey);
        clipOf(record.value(), shown.valueBytes()).ifPresent(sampled::setValue);
        for (ClippedRecord.Pair header : record.headers()) {
            ClippedHeader.Builder clipped = sampled.addHeadersBuilder();
            clipOf(header.name(), shown.headerBytes()).ifPresent(clipped::setName);
            clipOf(header.value(), shown.headerBytes()).ifPresent(clipped::setValue);
        }
        ClippedRecord.Part value = record.value();
        if (request.getJudgesJson() && value != null && !isCut(value)) {
            JsonValidator.isValid(value.start()).ifPresent(sampled::setIsJson);
        }
        return Optional.of(sampled);
    }

    private boolean isKey(ClippedRecord.@Nullable Part key) {
        return key != null && !isCut(key) && key.start().equals(request.getKey().asReadOnlyByteBuffer());
    }

    private boolean hasText(ClippedRecord.@Nullable Part part) {
        // One character for each byte.
        return part != null
                && ByteString.copyFrom(part.start().duplicate())
                        .toString(ISO_8859_1)
                        .contains(text);
    }

    private static boolean isCut(ClippedRecord.@Nullable Part part) {
        return part != null && part.start().remaining() < part.size();
    }

    private static Optional<ClippedBytes> clipOf(ClippedRecord.@Nullable Part part, int mostBytes) {
        if (part == null) {
            return Optional.empty();
        }
        ByteBuffer start = part.start().duplicate();
        return Optional.of(ClippedBytes.newBuilder()
                .setStart(ByteString.copyFrom(start, Math.min(mostBytes, start.remaining())))
                .setSize(part.size())
                .build());
    }
}
