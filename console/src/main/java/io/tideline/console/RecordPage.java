package io.tideline.console;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.tideline.broker.http.WebResponse;
import io.tideline.broker.query.PartitionOffsets;
import io.tideline.broker.query.SampleBuilder;
import io.tideline.broker.query.SampleRequest;
import io.tideline.broker.query.SampledRecord;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.version.Feature;
import java.util.List;
import java.util.Objects;

/** One record, with more of it than a list shows, and its value as a file. */
record RecordPage(
        String topic,
        String recordsHref,
        RecordDisplay record,
        List<Format> formats,
        String downloadHref,
        String command) {
    private static final int MAX_SHOWN_BYTES = 256 << 10;

    record Format(String label, String href, boolean current) {}

    static View of(Viewer viewer) {
        PlacedRecord placed =
                read(viewer, MAX_SHOWN_BYTES, viewer.field("format").equals("json"));
        String topic = viewer.topic().name();
        long offset = placed.record().getOffset();
        boolean fits = placed.record().getValue().getSize() <= SampleBuilder.MAX_WHOLE_BYTES;
        return new View(
                "record",
                "%s-%d: offset %d".formatted(topic, placed.partition(), offset),
                "/topics",
                0,
                new RecordPage(
                        topic,
                        Links.to("/records", "topic", topic, "partition", placed.partition(), "position", offset),
                        RecordDisplay.of(viewer, placed),
                        RecordDisplay.formats(viewer).stream()
                                .map(one -> new Format(
                                        one.label(),
                                        Links.changing(viewer.request(), "format", one.value()),
                                        one.selected()))
                                .toList(),
                        fits && placed.record().hasValue()
                                ? Links.to("/value", "topic", topic, "partition", placed.partition(), "offset", offset)
                                : "",
                        fits ? "" : commandFor(topic, placed)));
    }

    static WebResponse download(Viewer viewer) {
        PlacedRecord placed = read(viewer, SampleBuilder.MAX_WHOLE_BYTES, /* judgesJson= */ false);
        String topic = viewer.topic().name();
        if (!placed.record().hasValue()) {
            throw new ProblemException(HttpResponseStatus.NOT_FOUND, "That record is a tombstone, and has no value.");
        } else if (RecordDisplay.isCut(placed.record().getValue())) {
            throw ProblemException.badInput(
                    "That value is too long for the console. Use: " + commandFor(topic, placed));
        }
        return WebResponse.of(
                        HttpResponseStatus.OK,
                        "application/octet-stream",
                        placed.record().getValue().getStart().toByteArray())
                .with(
                        HttpHeaderNames.CONTENT_DISPOSITION,
                        "attachment; filename=\"%s-%d-%d.bin\""
                                .formatted(
                                        topic,
                                        placed.partition(),
                                        placed.record().getOffset()));
    }

    private static String commandFor(String topic, PlacedRecord placed) {
        return "tideline consume --partition %d --offset %d --max-messages 1 -- %s"
                .formatted(placed.partition(), placed.record().getOffset(), topic);
    }

    private static PlacedRecord read(Viewer viewer, int valueBytes, boolean judgesJson) {
        Topic topic = viewer.topic();
        viewer.allowedActions().requireReading(topic);
        viewer.require(Feature.RECORD_SEARCH);
        int partition = (int) viewer.number(
                        "partition", "The partition", 0, topic.partitions().size() - 1L)
                .orElse(0);
        long offset = viewer.number("offset", "The offset", 0, Long.MAX_VALUE - 1)
                .orElseThrow(() -> ProblemException.badInput("Give the record's offset."));
        SampleRequest.Builder request = SampleRequest.newBuilder()
                .setOffset(offset)
                .setEndOffset(offset + 1)
                .setMaxRecords(1)
                .setValueBytes(valueBytes)
                .setJudgesJson(judgesJson);
        return viewer
                .followingLeaders(current -> {
                    PartitionOffsets range =
                            Objects.requireNonNull(OffsetInput.ranges(current, current.topic(), List.of(partition))
                                    .get(partition));
                    return offset < range.getStartOffset() || offset >= range.getStableOffset()
                            ? List.<SampledRecord>of()
                            : current.readSample(current.topic(), partition, request)
                                    .getRecordsList();
                })
                .stream()
                .findAny()
                .map(record -> new PlacedRecord(partition, record))
                .orElseThrow(() -> new ProblemException(
                        HttpResponseStatus.NOT_FOUND,
                        "%s-%d has no committed record at offset %s."
                                .formatted(topic.name(), partition, DisplayFormat.number(offset))));
    }
}
