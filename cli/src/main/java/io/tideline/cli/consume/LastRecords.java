package io.tideline.cli.consume;

import io.tideline.client.ReceivedRecord;
import io.tideline.client.TopicPartition;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.TreeMap;

/**
 * Finds where the last N records of several partitions begin. Offsets cannot be counted, since markers, aborted
 * records, compaction and filters leave gaps. So it reads ever longer ranges back from the ends, and merges the records
 * backward by timestamp.
 */
final class LastRecords {
    static final int MAX_COUNT = 100_000;

    /** Gives the sink the wanted records between the offsets, in order within each partition. */
    interface Scanner {
        void scan(Map<TopicPartition, Long> starts, Map<TopicPartition, Long> endsExclusive, RecordSink sink);
    }

    private record Seen(long offset, long timestampMillis) {}

    private record Next(Tail tail, Seen record, Iterator<Seen> older) {}

    private static final int GROWTH = 4;

    private final int count;
    private final Map<TopicPartition, Tail> tails = new TreeMap<>();

    private LastRecords(int count, Map<TopicPartition, Long> starts, Map<TopicPartition, Long> ends) {
        this.count = count;
        ends.forEach((partition, end) -> tails.put(
                partition,
                new Tail(partition, Objects.requireNonNull(starts.get(partition)), end, count / ends.size() + 2)));
    }

    /** The offsets from which exactly {@code count} records are left before the ends, or all if there are fewer. */
    static Map<TopicPartition, Long> find(
            int count, Map<TopicPartition, Long> starts, Map<TopicPartition, Long> ends, Scanner scanner) {
        LastRecords search = new LastRecords(count, starts, ends);
        while (true) {
            Map<TopicPartition, Long> found = search.goBack();
            List<Tail> tooShort = search.tails.values().stream()
                    .filter(tail -> tail.mayHaveMoreBefore(Objects.requireNonNull(found.get(tail.partition)), count))
                    .toList();
            if (tooShort.isEmpty()) {
                return found;
            }
            search.extend(tooShort, scanner);
        }
    }

    private Map<TopicPartition, Long> goBack() {
        Map<TopicPartition, Long> found = new TreeMap<>();
        PriorityQueue<Next> newestFirst = new PriorityQueue<>(
                Comparator.comparingLong((Next next) -> next.record().timestampMillis())
                        .thenComparing(next -> next.tail().partition)
                        .reversed());
        for (Tail tail : tails.values()) {
            found.put(tail.partition, tail.end);
            offer(newestFirst, tail, tail.newestFirst.iterator());
        }
        for (int taken = 0; taken < count && !newestFirst.isEmpty(); taken++) {
            Next next = newestFirst.remove();
            found.put(next.tail().partition, next.record().offset());
            offer(newestFirst, next.tail(), next.older());
        }
        return found;
    }

    private static void offer(PriorityQueue<Next> queue, Tail tail, Iterator<Seen> records) {
        if (records.hasNext()) {
            queue.add(new Next(tail, records.next(), records));
        }
    }

    private void extend(List<Tail> tooShort, Scanner scanner) {
        Map<TopicPartition, Long> from = new HashMap<>();
        Map<TopicPartition, Long> to = new HashMap<>();
        Map<TopicPartition, Deque<Seen>> read = new HashMap<>();
        for (Tail tail : tooShort) {
            to.put(tail.partition, tail.readFrom);
            tail.readFrom -= Math.min(tail.stretch, tail.readFrom - tail.start);
            tail.stretch = Math.min(tail.stretch, Long.MAX_VALUE / GROWTH) * GROWTH;
            from.put(tail.partition, tail.readFrom);
        }
        scanner.scan(from, to, records -> {
            for (ReceivedRecord<byte[], byte[]> record : records) {
                Deque<Seen> stretch = read.computeIfAbsent(record.topicPartition(), any -> new ArrayDeque<>());
                stretch.addFirst(new Seen(record.offset(), record.timestampMillis()));
                if (stretch.size() > count) {
                    stretch.removeLast();
                }
            }
            return records;
        });
        read.forEach((partition, stretch) ->
                Objects.requireNonNull(tails.get(partition)).newestFirst.addAll(stretch));
    }

    /** What has been read of one partition. */
    private static final class Tail {
        final TopicPartition partition;
        final long start;
        final long end;
        final Deque<Seen> newestFirst = new ArrayDeque<>();
        long readFrom;
        long stretch;

        Tail(TopicPartition partition, long start, long end, long stretch) {
            this.partition = partition;
            this.start = start;
            this.end = end;
            this.readFrom = end;
            this.stretch = stretch;
        }

        boolean mayHaveMoreBefore(long offset, int count) {
            return readFrom > start
                    && newestFirst.size() < count
                    && (newestFirst.isEmpty() || newestFirst.getLast().offset() == offset);
        }
    }
}
