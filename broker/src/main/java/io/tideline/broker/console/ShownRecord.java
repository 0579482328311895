package io.tideline.broker.console;

import io.tideline.broker.inquiry.Clip;
import io.tideline.broker.inquiry.Glimpse;
import io.tideline.protocol.version.Feature;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A record as text. {@code wholeHref} leads to its own page, if anything of it was cut. */
record ShownRecord(
        int partition,
        String offset,
        String time,
        Part key,
        Part value,
        List<Pair> headers,
        String moreHeaders,
        String remark,
        String wholeHref) {

    /** {@code absence} stands in for no bytes, and {@code note} says what was left out. */
    record Part(Optional<ShownBytes> bytes, String absence, String note) {}

    record Pair(Part name, Part content) {}

    static List<Choice> formats(Viewer viewer) {
        return Choice.among(viewer.field("format"), "text", "Text", "json", "JSON", "hex", "Hex");
    }

    static ShownRecord of(Viewer viewer, PlacedRecord placed) {
        Glimpse record = placed.record();
        String format = viewer.field("format");
        Function<Clip, ShownBytes> asName = clip -> ShownBytes.ofName(clip.getStart(), isCut(clip));
        Function<Clip, ShownBytes> inHex = clip -> ShownBytes.ofHex(clip.getStart());
        Function<Clip, ShownBytes> asValue = clip -> ShownBytes.ofText(
                record.getIsJson() ? JsonLayout.indent(clip.getStart()) : clip.getStart(), isCut(clip));
        boolean hex = format.equals("hex");
        int more = record.getHeaderCount() - record.getHeadersCount();
        boolean isAnyCut = Stream.concat(
                        Stream.of(record.getKey(), record.getValue()),
                        record.getHeadersList().stream()
                                .flatMap(header -> Stream.of(header.getName(), header.getValue())))
                .anyMatch(ShownRecord::isCut);
        return new ShownRecord(
                placed.partition(),
                Shown.number(record.getOffset()),
                record.getTimestamp() < 0 ? Shown.UNKNOWN : Shown.time(Instant.ofEpochMilli(record.getTimestamp())),
                partOf(record.hasKey(), record.getKey(), hex ? inHex : asName),
                partOf(record.hasValue(), record.getValue(), hex ? inHex : asValue),
                record.getHeadersList().stream()
                        .map(header -> new Pair(
                                partOf(true, header.getName(), asName),
                                partOf(header.hasValue(), header.getValue(), hex ? inHex : asName)))
                        .toList(),
                more == 0 ? "" : "and " + Shown.count(more, "more header"),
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

    static boolean isCut(Clip clip) {
        return clip.getStart().size() < clip.getSize();
    }

    private static String remarkOn(Glimpse record, boolean wantsJson, boolean canJudge) {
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

    private static Part partOf(boolean present, Clip clip, Function<Clip, ShownBytes> show) {
        if (clip.getSize() == 0) {
            return new Part(Optional.empty(), present ? "empty" : "null", "");
        }
        return new Part(
                Optional.of(show.apply(clip)),
                "",
                isCut(clip)
                        ? "Cut short: the first %s of %s bytes."
                                .formatted(Shown.number(clip.getStart().size()), Shown.number(clip.getSize()))
                        : "");
    }
}
