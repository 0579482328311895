package io.tideline.console;

import com.google.protobuf.ByteString;
import io.tideline.broker.query.PartitionOffsets;
import io.tideline.broker.query.SampleRequest;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.version.Feature;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the form above a page of records asks for. */
record RecordQuery(Viewer viewer) {

    /** Where the records are shown from. */
    enum Start {
        LIVE,
        NEWEST,
        OLDEST,
        POSITION;

        String value() {
            return name().toLowerCase(Locale.ROOT);
        }

        boolean showsNewestFirst() {
            return this == LIVE || this == NEWEST;
        }
    }

    /** Each partition takes a read of its own. A larger topic is shown one partition at a time. */
    static final int MAX_PARTITIONS = 64;

    /** At worst, the time to search a record grows with this. */
    private static final int MAX_SOUGHT_CHARS = 200;

    /** A newly typed position overrides the list, and the list overrides a position left in the box from last time. */
    Start start() {
        if (!viewer.field("position").isEmpty() && !viewer.field("position").equals(viewer.field("typed"))) {
            return Start.POSITION;
        }
        Start chosen = viewer.field("from").isEmpty()
                ? Start.LIVE
                : Stream.of(Start.values())
                        .filter(start -> start.value().equals(viewer.field("from")))
                        .findAny()
                        .orElseThrow(() -> ProblemException.badInput("Choose where to start from the list."));
        return chosen == Start.LIVE
                        && (isSearch()
                                || !viewer.field("before").isEmpty()
                                || !viewer.field("after").isEmpty())
                ? Start.NEWEST
                : chosen;
    }

    List<Integer> partitions(Topic topic) {
        int count = topic.partitions().size();
        OptionalLong one = viewer.number("partition", "The partition", 0, count - 1L);
        return one.isEmpty() && count <= MAX_PARTITIONS
                ? IntStream.range(0, count).boxed().toList()
                : List.of((int) one.orElse(0));
    }

    /** For {@link Start#POSITION}. */
    NavigableMap<Integer, Long> typedOffsets(Topic topic, Map<Integer, PartitionOffsets> ranges) {
        String position = viewer.field("position");
        if (position.isEmpty()) {
            throw ProblemException.badInput("Type the offset or the time to start from.");
        } else if (!OffsetInput.isOffset(position)) {
            return OffsetInput.atTime(viewer, topic, ranges.keySet(), OffsetInput.timeOf(position));
        } else if (ranges.size() > 1) {
            throw ProblemException.badInput("Each partition has offsets of its own, so name one.");
        }
        return OffsetInput.each(
                ranges,
                range -> viewer.number("position", "The offset", range.getStartOffset(), range.getHighWatermark())
                        .orElseThrow());
    }

    boolean isSearch() {
        return !sought().isEmpty();
    }

    /** The search text, untrimmed, since a key may begin or end with a space. */
    String sought() {
        return viewer.request().field("find");
    }

    /** Which records are wanted, and what about them. */
    SampleRequest.Builder sampleRequest() {
        SampleRequest.Builder sampleRequest = SampleRequest.newBuilder()
                .setJudgesJson(viewer.has(Feature.RECORD_SEARCH)
                        && viewer.field("format").equals("json"));
        if (!isSearch()) {
            return sampleRequest;
        }
        viewer.require(Feature.RECORD_SEARCH);
        if (sought().length() > MAX_SOUGHT_CHARS) {
            throw ProblemException.badInput(
                    "What is to be found may have at most %d characters.".formatted(MAX_SOUGHT_CHARS));
        }
        return switch (viewer.field("in")) {
            case "", "text" -> sampleRequest.setText(ByteString.copyFromUtf8(sought()));
            case "key" -> sampleRequest.setKey(ByteString.copyFromUtf8(sought()));
            case "hex-key" -> sampleRequest.setKey(soughtInHex());
            default -> throw ProblemException.badInput("Choose from the list what to find it as.");
        };
    }

    /** A link to the same query from another position. {@code fields} are as for {@link Links#to}. */
    String link(Object... fields) {
        boolean isTyped = start() == Start.POSITION;
        Stream<Object> query = Stream.of(
                "topic", viewer.field("topic"),
                "partition", viewer.field("partition"),
                "from", start().value(),
                "position", isTyped ? viewer.field("position") : "",
                "format", viewer.field("format"),
                "find", sought(),
                "in", isSearch() ? viewer.field("in") : "");
        return Links.to("/records", Stream.concat(query, Stream.of(fields)).toArray());
    }

    private ByteString soughtInHex() {
        try {
            return ByteString.copyFrom(HexFormat.of().parseHex(sought().replaceAll("\\s", "")));
        } catch (IllegalArgumentException notHex) {
            throw ProblemException.badInput("“%s” is not hex. Write two digits for each byte, as in 00 00 00 80."
                    .formatted(DisplayFormat.brief(sought())));
        }
    }
}
