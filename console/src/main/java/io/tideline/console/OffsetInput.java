package io.tideline.console;

import io.tideline.broker.query.PartitionOffsets;
import io.tideline.log.shard.Shard;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.ListOffsetsRequest;
import io.tideline.protocol.offset.OffsetRange;
import io.tideline.protocol.offset.OffsetSearch;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** Parses the offsets and times that users type, and resolves them to offsets in a topic's partitions. */
final class OffsetInput {
    private static final DateTimeFormatter TIME = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendPattern("['T'][ ]")
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .appendPattern("[ ][XXX]['UTC']")
            .optionalEnd()
            .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
            .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private OffsetInput() {}

    /** Whether what was typed is meant as an offset, and not as a time. */
    static boolean isOffset(String text) {
        return text.matches("[-+]?[0-9,]+");
    }

    static OffsetRange rangeOf(PartitionOffsets range) {
        return new OffsetRange(range.getStartOffset(), range.getHighWatermark());
    }

    /** Parses a time, in UTC unless it has a zone offset. */
    static long timeOf(String text) {
        try {
            return Math.max(0, OffsetDateTime.parse(text, TIME).toInstant().toEpochMilli());
        } catch (DateTimeException | ArithmeticException unreadable) {
            throw ProblemException.badInput(
                    "“%s” is not a time or an offset. Write it as 2030-01-31 14:05, in UTC or with an offset such as +02:00."
                            .formatted(DisplayFormat.brief(text)));
        }
    }

    /** Throws if a leader does not answer. */
    static Map<Integer, PartitionOffsets> ranges(Viewer viewer, Topic topic, List<Integer> indexes) {
        Map<Integer, PartitionOffsets> ranges = viewer.rangesOf(topic, indexes);
        for (int index : indexes) {
            if (!ranges.containsKey(index)) {
                throw new ProblemException.LeaderUnsettled("Node %d, which leads %s-%d, has no answer just now."
                        .formatted(viewer.leaderOf(topic, index), topic.name(), index));
            }
        }
        return ranges;
    }

    static NavigableMap<Integer, Long> each(
            Map<Integer, PartitionOffsets> ranges, ToLongFunction<PartitionOffsets> offset) {
        NavigableMap<Integer, Long> offsets = new TreeMap<>();
        ranges.forEach((index, range) -> offsets.put(index, offset.applyAsLong(range)));
        return offsets;
    }

    /** The first records at or after a time, or the end where there is none. */
    static NavigableMap<Integer, Long> atTime(Viewer viewer, Topic topic, Set<Integer> indexes, long millis) {
        NavigableMap<Integer, Long> offsets = new TreeMap<>();
        indexes.stream()
                .collect(Collectors.groupingBy(
                        index -> viewer.leaderOf(topic, index),
                        Collectors.mapping(
                                index -> new ListOffsetsRequest.ListOffsetsPartition(index, Shard.ANY_EPOCH, millis),
                                Collectors.toList())))
                .forEach((leader, asked) -> Viewer.await(new OffsetSearch(
                                        request -> viewer.ask(leader, Apis.LIST_OFFSETS, request),
                                        OffsetSearch.READ_UNCOMMITTED)
                                .find(List.of(new ListOffsetsRequest.ListOffsetsTopic(topic.name(), asked))))
                        .get(0)
                        .partitions()
                        .forEach(found -> {
                            ProblemException.check(found.errorCode(), null);
                            offsets.put(found.partitionIndex(), found.offset());
                        }));
        return offsets;
    }

    /** For a link or a hidden field. */
    static String encode(NavigableMap<Integer, Long> offsets) {
        return offsets.entrySet().stream()
                .map(one -> one.getKey() + "." + one.getValue())
                .collect(Collectors.joining("-"));
    }

    static NavigableMap<Integer, Long> decode(String text, Topic topic) {
        NavigableMap<Integer, Long> offsets = new TreeMap<>();
        for (String pair : text.split("-", -1)) {
            String[] parts = pair.split("\\.", -1);
            if (!pair.matches("[0-9]{1,9}\\.[0-9]{1,18}")
                    || Integer.parseInt(parts[0]) >= topic.partitions().size()) {
                throw ProblemException.badInput("The offsets in this link or form do not fit the topic. Start again.");
            }
            offsets.put(Integer.parseInt(parts[0]), Long.parseLong(parts[1]));
        }
        return offsets;
    }
}
