package io.tideline.console;

import io.tideline.broker.query.ClippedBytes;
import io.tideline.broker.query.SampledRecord;
import io.tideline.protocol.version.Feature;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A record as text. {@code wholeHref} links to the record's own page if any part was truncated. */
record RecordDisplay(
        int partition,
        String offset,
        String time,
        Part key,
        Part value,
        List<Pair> headers,
        String moreHeaders,
        String remark,
        String wholeHref) {

    /** {@code absence} is the word for null or empty bytes, and {@code note} says what was left out. */
    record Part(Optional<BytesDisplay> bytes, String absence, String note) {}

    record Pair(Part name, Part content) {}

    static List<SelectOption> formats(Viewer viewer) {
        return SelectOption.among(viewer.field("format"), "text", "Text", "json", "JSON", "hex", "Hex");
    }

    static RecordDisplay of(Viewer viewer, PlacedRecord placed) {
        SampledRecord record = placed.record();
        String format = viewer.field("format");
        Function<ClippedBytes, BytesDisplay> asName = clip -> BytesDisplay.ofName(clip.getStart(), isCut(clip));
        Function<ClippedBytes, BytesDisplay> inHex = clip -> BytesDisplay.ofHex(clip.getStart());
        Function<ClippedBytes, BytesDisplay> asValue = clip -> BytesDisplay.ofText(
                record.getIsJson() ? JsonLayout.indent(clip.getStart()) : clip.getStart(), isCut(clip));
        boolean hex = format.equals("hex");
        int more = record.getHeaderCount() - record.getHeadersCount();
        boolean isAnyCut = Stream.concat(
                        Stream.of(record.getKey(), record.getValue()),
                        record.getHeadersList().stream()
                                .flatMap(header -> Stream.of(header.getName(), header.getValue())))
                .anyMatch(RecordDisplay::isCut);
        return new RecordDisplay(
                placed.partition(),
                DisplayFormat.number(record.getOffset()),
                record.getTimestamp() < 0
                        ? DisplayFormat.UNKNOWN
                        : DisplayFormat.time(Instant.ofEpochMilli(record.getTimestamp())),
                partOf(record.hasKey(), record.getKey(), hex ? inHex : asName),
                partOf(record.hasValue(), record.getValue(), hex ? inHex : asValue),
                record.getHeadersList().stream()
                        .map(header -> new Pair(
                                partOf(true, header.getName(), asName),
                                partOf(header.hasValue(), header.getValue(), hex ? inHex : asName)))
                        .toList(),
                more == 0 ? "" : "and " + DisplayFormat.count(more, "more header"),
                remarkOn(record, format.equals("json"), viewer.has(Feature.RECORD_SEARCH)),
                isAnyCut && viewer.has(Feature.RECORD_SEARCH)
                        ? Links.to(
                                "/record",
                                "topic",
                                viewer.field("topic"),
                                "partition",
                                placed.partition(),
                                "offset",
                                record.getOffset(),
                                "format",
                                format)
                        : "");
    }

    static boolean isCut(ClippedBytes clip) {
        return clip.getStart().size() < clip.getSize();
    }

    private static String remarkOn(SampledRecord record, boolean wantsJson, boolean canJudge) {
        if (record.getUnsearched()) {
            return "This may not be a match: it is too long to be searched to its end.";
        } else if (!wantsJson || !record.hasValue() || record.getIsJson()) {
            return "";
        } else if (record.hasIsJson()) {
            return "Shown as text, since this is not JSON.";
        }
        return canJudge
                ? "Shown as text, since this is too long or too deep to be checked as JSON."
                : "Shown as text until the upgrade is finalized.";
    }

    private static Part partOf(boolean present, ClippedBytes clip, Function<ClippedBytes, BytesDisplay> show) {
        if (clip.getSize() == 0) {
            return new Part(Optional.empty(), present ? "empty" : "null", "");
        }
        return new Part(
                Optional.of(show.apply(clip)),
                "",
                isCut(clip)
                        ? "Cut short: the first %s of %s bytes."
                                .formatted(
                                        DisplayFormat.number(clip.getStart().size()),
                                        DisplayFormat.number(clip.getSize()))
                        : "");
    }
}
