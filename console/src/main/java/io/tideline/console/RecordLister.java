package io.tideline.console;

import io.tideline.broker.query.PartitionOffsets;
import io.tideline.broker.query.SampleRequest;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.offset.OffsetRange;
import io.tideline.protocol.version.Feature;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the records that one request asks for. */
final class RecordLister {
    private static final int MAX_RECORDS_READ = 800;
    private static final Duration READING_TIME = Duration.ofSeconds(2);

    private final Viewer viewer;
    private final RecordQuery query;
    private final Topic topic;
    private final SampleRequest sample;
    private final Map<Integer, PartitionOffsets> ranges;
    private final NavigableMap<Integer, Long> starts;
    private final NavigableMap<Integer, Long> ends;

    RecordLister(Viewer viewer) {
        this.viewer = viewer;
        this.query = new RecordQuery(viewer);
        this.topic = viewer.topic();
        List<Integer> partitions = query.partitions(topic);
        SampleRequest.Builder wanted = query.sampleRequest();
        if (viewer.has(Feature.RECORD_SEARCH)) {
            // Every partition is read at least once, and a read backward may take a few tries.
            wanted.setOrdered(partitions.size() > 1)
                    .setMaxMillis((int) READING_TIME.toMillis() / Math.max(4, 2 * partitions.size()));
        }
        this.sample = wanted.build();
        this.ranges = OffsetInput.ranges(viewer, topic, partitions);
        this.starts = OffsetInput.each(ranges, PartitionOffsets::getStartOffset);
        this.ends = OffsetInput.each(ranges, PartitionOffsets::getStableOffset);
    }

    RecordListing read() {
        if (!viewer.field("before").isEmpty()) {
            return page(linked("before"), /* backward= */ true);
        } else if (!viewer.field("after").isEmpty()) {
            return page(linked("after"), /* backward= */ false);
        }
        return switch (query.start()) {
            case LIVE -> live();
            case NEWEST -> page(ends, /* backward= */ true);
            case OLDEST -> page(starts, /* backward= */ false);
            case POSITION -> page(query.typedOffsets(topic, ranges), /* backward= */ false);
        };
    }

    private RecordListing page(NavigableMap<Integer, Long> from, boolean backward) {
        RecordPager pager = pagerFrom(from, backward);
        List<PlacedRecord> records = new ArrayList<>(pager.page(backward));
        if (backward != query.start().showsNewestFirst()) {
            Collections.reverse(records);
        }
        NavigableMap<Integer, Long> low = backward ? pager.positions() : from;
        NavigableMap<Integer, Long> high = backward ? from : pager.positions();
        String earlier = isAnyBelow(starts, low) ? query.link("before", OffsetInput.encode(low)) : "";
        String later = isAnyBelow(high, ends) ? query.link("after", OffsetInput.encode(high)) : "";
        String onward = records.size() == RecordPager.PAGE ? "" : backward ? earlier : later;
        return new RecordListing(
                records,
                earlier,
                later,
                "",
                onward,
                false,
                pager.offsetsLeft(),
                offsetsInAll(),
                later.isEmpty() ? heldBack() : Map.of());
    }

    private RecordListing live() {
        RecordPager pager = pagerFrom(ends, /* backward= */ true);
        Map<Integer, Long> seen = viewer.field("seen").isEmpty() ? ends : linked("seen");
        List<PlacedRecord> records =
                viewer.field("seen").isEmpty() ? pager.page(/* backward= */ true) : pager.follow(seen, shown());
        boolean passedOver = pager.hasPassedOver(seen);
        NavigableMap<Integer, Long> low = pager.positions();
        // With no record, the refresh starts over. Otherwise it would forget how far back it has looked.
        String refresh = records.isEmpty()
                ? query.link()
                : query.link(
                        "seen",
                        OffsetInput.encode(ends),
                        "shown",
                        records.stream()
                                .map(placed -> Integer.toString(placed.partition()))
                                .collect(Collectors.joining("-")));
        return new RecordListing(
                records,
                pager.hasMore() ? query.link("before", OffsetInput.encode(low)) : "",
                "",
                refresh,
                "",
                passedOver,
                pager.offsetsLeft(),
                offsetsInAll(),
                heldBack());
    }

    private RecordPager pagerFrom(Map<Integer, Long> from, boolean backward) {
        int each = Math.min(RecordPager.PAGE, MAX_RECORDS_READ / ranges.size());
        List<PartitionCursor> cursors = new ArrayList<>();
        from.forEach((index, offset) -> {
            PartitionOffsets range = Objects.requireNonNull(ranges.get(index));
            RecordSource recordSource = (start, end, most) -> {
                SampleRequest.Builder asked =
                        sample.toBuilder().setOffset(start).setMaxRecords(most);
                return viewer.readSample(
                        topic, index, viewer.has(Feature.RECORD_SEARCH) ? asked.setEndOffset(end) : asked);
            };
            cursors.add(
                    backward
                            ? PartitionCursor.backward(
                                    index,
                                    recordSource,
                                    each,
                                    new OffsetRange(range.getStartOffset(), Math.min(offset, range.getStableOffset())))
                            : PartitionCursor.forward(
                                    index, recordSource, each, new OffsetRange(offset, range.getStableOffset())));
        });
        long deadlineNanos = System.nanoTime() + READING_TIME.toNanos();
        return new RecordPager(cursors, () -> System.nanoTime() - deadlineNanos < 0);
    }

    /** Since the link was made, records may have been deleted and partitions added. */
    private NavigableMap<Integer, Long> linked(String field) {
        Map<Integer, Long> offsets = OffsetInput.decode(viewer.field(field), topic);
        NavigableMap<Integer, Long> linked = new TreeMap<>();
        ranges.forEach((index, range) ->
                linked.put(index, OffsetInput.rangeOf(range).nearest(offsets.getOrDefault(index, 0L))));
        return linked;
    }

    private List<Integer> shown() {
        return Stream.of(viewer.field("shown").split("-", -1))
                .filter(index -> index.matches("[0-9]{1,9}"))
                .map(Integer::valueOf)
                .toList();
    }

    private Map<Integer, PartitionOffsets> heldBack() {
        Map<Integer, PartitionOffsets> held = new TreeMap<>(ranges);
        held.values().removeIf(range -> range.getStableOffset() >= range.getHighWatermark());
        return held;
    }

    private long offsetsInAll() {
        return ranges.values().stream()
                .mapToLong(range -> Math.max(0, range.getStableOffset() - range.getStartOffset()))
                .sum();
    }

    private static boolean isAnyBelow(Map<Integer, Long> offsets, Map<Integer, Long> bounds) {
        return offsets.entrySet().stream().anyMatch(one -> one.getValue() < bounds.getOrDefault(one.getKey(), 0L));
    }
}
