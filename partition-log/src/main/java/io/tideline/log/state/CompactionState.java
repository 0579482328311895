package io.tideline.log.state;

import io.tideline.log.format.Stored;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What compaction has done to a log.
 *
 * @param offset no key has two records below this
 * @param tombstones the remaining tombstones in groups, the oldest first
 */
public record CompactionState(long offset, List<Tombstones> tombstones) {
    private static final int MAX_TOMBSTONE_GROUPS = 32;

    /** The tombstones below an offset, and since when they have been the only records of their keys. */
    public record Tombstones(long endOffset, long sinceMillis) {}

    /** The offset after the last tombstone that waits to be purged; 0 if none does. */
    public long tombstonesEnd() {
        return tombstones.isEmpty() ? 0 : tombstones.get(tombstones.size() - 1).endOffset();
    }

    /** The offset below which all tombstones date from {@code byMillis} or earlier and may be purged; 0 if none may. */
    public long purgeableBelow(long purgeFloor, long byMillis) {
        long below = 0;
        for (Tombstones group : tombstones) {
            if (group.sinceMillis() <= byMillis && group.endOffset() <= Math.min(offset, purgeFloor)) {
                below = group.endOffset();
            }
        }
        return below;
    }

    /** After a pass that came to an offset, purged the tombstones below another, and kept some others. */
    public CompactionState after(long reached, long purgedBelow, Tombstones kept) {
        List<Tombstones> groups = new ArrayList<>(tombstones);
        if (kept.endOffset() > tombstonesEnd()) {
            groups.add(kept);
        }
        groups.removeIf(group -> group.endOffset() <= purgedBelow);
        if (groups.size() > MAX_TOMBSTONE_GROUPS) {
            // A removed group's tombstones count from the next group's time, so remove the group that this delays
            // least.
            groups.remove(Collections.min(
                            IntStream.range(1, MAX_TOMBSTONE_GROUPS).boxed().toList(),
                            Comparator.comparingLong(i -> groups.get(i + 1).sinceMillis()
                                    - groups.get(i - 1).sinceMillis()))
                    .intValue());
        }
        return new CompactionState(Math.max(offset, reached), List.copyOf(groups));
    }

    public static CompactionState fromStored(Stored.Cleaned stored) {
        return new CompactionState(
                stored.getOffset(),
                stored.getTombstonesList().stream()
                        .map(group -> new Tombstones(group.getEndOffset(), group.getTimeMillis()))
                        .toList());
    }

    public Stored.Cleaned toStored() {
        Stored.Cleaned.Builder stored = Stored.Cleaned.newBuilder().setOffset(offset);
        tombstones.forEach(group ->
                stored.addTombstonesBuilder().setEndOffset(group.endOffset()).setTimeMillis(group.sinceMillis()));
        return stored.build();
    }
}
