package io.tideline.broker.inquiry;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import io.tideline.protocol.record.ClippedRecord;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides which records a peek wants, and how much of each goes into its answer. */
public final class RecordSampler {
    /** The longest key or value that is searched, judged as JSON or handed out whole. */
    public static final int MOST_WHOLE_BYTES = 4 << 20;

    private static final int PAGE_VALUE_BYTES = 4 << 10;
    private static final int PAGE_OTHER_BYTES = 256;
    private static final int MOST_HEADERS = 16;

    private final Peek peek;
    private final String text;
    private final ClippedRecord.Limits shown;

    RecordSampler(Peek peek) {
        this.peek = peek;
        this.text = peek.getText().toString(ISO_8859_1);
        int otherBytes = peek.getValueBytes() > 0 ? PAGE_VALUE_BYTES : PAGE_OTHER_BYTES;
        int valueBytes = Math.min(MOST_WHOLE_BYTES, Math.max(PAGE_VALUE_BYTES, peek.getValueBytes()));
        this.shown = new ClippedRecord.Limits(otherBytes, valueBytes, otherBytes, MOST_HEADERS);
    }

    /** How much of a record {@link #sample} has to see. */
    ClippedRecord.Limits limits() {
        boolean searchesText = !text.isEmpty();
        return new ClippedRecord.Limits(
                searchesText
                        ? MOST_WHOLE_BYTES
                        : Math.max(shown.keyBytes(), peek.getKey().size()),
                searchesText || peek.getJudgesJson() ? MOST_WHOLE_BYTES : shown.valueBytes(),
                shown.headerBytes(),
                shown.headers());
    }

    /** Empty if the record is not wanted. */
    Optional<Glimpse.Builder> sample(ClippedRecord record) {
        if (peek.hasKey() && !isKey(record.key())) {
            return Optional.empty();
        }
        boolean isFound = text.isEmpty() || hasText(record.key()) || hasText(record.value());
        if (!isFound && !isCut(record.key()) && !isCut(record.value())) {
            return Optional.empty();
        }
        Glimpse.Builder glimpse = Glimpse.newBuilder()
                .setOffset(record.offset())
                .setTimestamp(record.timestamp())
                .setHeaderCount(record.headerCount())
                .setUnsearched(!isFound);
        clipOf(record.key(), shown.keyBytes()).ifPresent(glimpse::setKey);
        clipOf(record.value(), shown.valueBytes()).ifPresent(glimpse::setValue);
        for (ClippedRecord.Pair header : record.headers()) {
            ClippedHeader.Builder clipped = glimpse.addHeadersBuilder();
            clipOf(header.name(), shown.headerBytes()).ifPresent(clipped::setName);
            clipOf(header.value(), shown.headerBytes()).ifPresent(clipped::setValue);
        }
        ClippedRecord.Part value = record.value();
        if (peek.getJudgesJson() && value != null && !isCut(value)) {
            JsonSyntax.isValid(value.start()).ifPresent(glimpse::setIsJson);
        }
        return Optional.of(glimpse);
    }

    private boolean isKey(ClippedRecord.@Nullable Part key) {
        return key != null && !isCut(key) && key.start().equals(peek.getKey().asReadOnlyByteBuffer());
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

    private static Optional<Clip> clipOf(ClippedRecord.@Nullable Part part, int mostBytes) {
        if (part == null) {
            return Optional.empty();
        }
        ByteBuffer start = part.start().duplicate();
        return Optional.of(Clip.newBuilder()
                .setStart(ByteString.copyFrom(start, Math.min(mostBytes, start.remaining())))
                .setSize(part.size())
                .build());
    }
}
