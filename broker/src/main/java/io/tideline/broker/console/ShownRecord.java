package io.tideline.broker.console;

import com.google.protobuf.ByteString;
import io.tideline.broker.inquiry.Clip;
import io.tideline.broker.inquiry.Glimpse;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;

/** A record as text. */
record ShownRecord(
        int partition,
        String offset,
        String time,
        Part key,
        Part value,
        boolean json,
        List<Pair> headers,
        String moreHeaders) {
    private static final HexFormat HEX = HexFormat.ofDelimiter(" ");

    /** {@code absence} stands in for no text, and {@code note} says what was left out. */
    record Part(String text, String absence, String note) {}

    record Pair(Part name, Part content) {}

    static ShownRecord of(int partition, Glimpse record, String format) {
        boolean hex = format.equals("hex");
        int more = record.getHeaderCount() - record.getHeadersCount();
        return new ShownRecord(
                partition,
                Shown.number(record.getOffset()),
                record.getTimestamp() < 0 ? Shown.UNKNOWN : Shown.time(Instant.ofEpochMilli(record.getTimestamp())),
                partOf(record.hasKey(), record.getKey(), hex),
                partOf(record.hasValue(), record.getValue(), hex),
                format.equals("json"),
                record.getHeadersList().stream()
                        .map(header -> new Pair(
                                partOf(true, header.getName(), false),
                                partOf(header.hasValue(), header.getValue(), hex)))
                        .toList(),
                more == 0 ? "" : "and " + Shown.count(more, "more header"));
    }

    private static Part partOf(boolean present, Clip clip, boolean hex) {
        ByteString start = clip.getStart();
        if (start.isEmpty()) {
            return new Part("", present ? "empty" : "null", "");
        }
        return new Part(
                hex ? HEX.formatHex(start.toByteArray()) : Shown.text(start.toStringUtf8()),
                "",
                start.size() == clip.getSize()
                        ? ""
                        : "Cut short: the first %s of %s bytes."
                                .formatted(Shown.number(start.size()), Shown.number(clip.getSize())));
    }
}
