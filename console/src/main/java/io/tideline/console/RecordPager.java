package io.tideline.console;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/** Merges partitions into one page of records. A page ends early when time runs out, but always makes progress. */
final class RecordPager {
    static final int PAGE = 50;

    private final NavigableMap<Integer, PartitionCursor> cursors = new TreeMap<>();
    private final BooleanSupplier hasTime;

    RecordPager(List<PartitionCursor> cursors, BooleanSupplier hasTime) {
        cursors.forEach(cursor -> this.cursors.put(cursor.partition, cursor));
        this.hasTime = hasTime;
    }

    /** The next page, in the order in which the cursors go. */
    List<PlacedRecord> page(boolean backward) {
        Comparator<PartitionCursor> ascending =
                Comparator.comparingLong(PartitionCursor::nextTime).thenComparingInt(cursor -> cursor.partition);
        Comparator<PartitionCursor> order = backward ? ascending.reversed() : ascending;
        List<PlacedRecord> page = new ArrayList<>();
        while (hasMore()) {
            PartitionCursor first = cursors.values().stream()
                    .filter(cursor -> !cursor.isDone())
                    .min(order)
                    .orElseThrow();
            // A full page reads on to the next record, so that its link does not lead to transaction markers alone.
            if (first.next().isPresent() && page.size() < PAGE) {
                page.add(first.take());
            } else if (first.next().isPresent() || !tryToRead(first)) {
                break;
            }
        }
        return page;
    }

    /**
     * Puts new records on top of a live page, with cursors that go backward from the partitions' ends. Partitions take
     * turns, so that a busy one cannot hide another's record.
     *
     * @param seen the end offsets at the last refresh
     * @param shown the partition of each record that the page had, from the top
     */
    List<PlacedRecord> follow(Map<Integer, Long> seen, List<Integer> shown) {
        int size = Math.max(PAGE, cursors.size());
        List<PlacedRecord> page = new ArrayList<>();
        for (int before = -1; before < page.size(); ) {
            before = page.size();
            for (PartitionCursor cursor : cursors.values()) {
                if (page.size() < size && hasRecordFrom(cursor, seen.getOrDefault(cursor.partition, 0L))) {
                    page.add(cursor.take());
                }
            }
        }
        if (cursors.size() > 1) {
            page.sort(Collections.reverseOrder(PlacedRecord.ORDER));
        }
        for (int partition : shown) {
            PartitionCursor cursor = cursors.get(partition);
            if (page.size() < size && cursor != null && hasRecordFrom(cursor, 0)) {
                page.add(cursor.take());
            }
        }
        return page;
    }

    /** Whether, after {@link #follow}, some new records are not on the page, or there was no time to check. */
    boolean hasPassedOver(Map<Integer, Long> seen) {
        return cursors.values().stream().anyMatch(cursor -> {
            long end = seen.getOrDefault(cursor.partition, 0L);
            return hasRecordFrom(cursor, end) || (!cursor.isDone() && cursor.position() > end);
        });
    }

    boolean hasMore() {
        return cursors.values().stream().anyMatch(cursor -> !cursor.isDone());
    }

    long offsetsLeft() {
        return cursors.values().stream().mapToLong(PartitionCursor::offsetsLeft).sum();
    }

    /** Where the next page begins. */
    NavigableMap<Integer, Long> positions() {
        NavigableMap<Integer, Long> positions = new TreeMap<>();
        cursors.forEach((partition, cursor) -> positions.put(partition, cursor.position()));
        return positions;
    }

    private boolean hasRecordFrom(PartitionCursor backward, long offset) {
        while (backward.next().isEmpty() && !backward.isDone() && backward.position() > offset) {
            if (!tryToRead(backward)) {
                return false;
            }
        }
        return backward.next().isPresent() && backward.position() > offset;
    }

    private boolean tryToRead(PartitionCursor cursor) {
        if (cursor.hasRead() && !hasTime.getAsBoolean()) {
            return false;
        }
        cursor.read();
        return true;
    }
}
