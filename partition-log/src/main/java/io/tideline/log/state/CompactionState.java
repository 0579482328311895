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
 * @param tombstones since when the tombstones that are left have been all there is of their keys, the oldest first
 */
public record CompactionState(long offset, List<Tombstones> tombstones) {
    private static final int MAX_TOMBSTONE_GROUPS = 32;

    /** Those below an offset. */
    public record Tombstones(long endOffset, long sinceMillis) {}

    /** The offset after the last tombstone that waits to be purged; 0 if none does. */
    public long tombstonesEnd() {
        return tombstones.isEmpty() ? 0 : tombstones.get(tombstones.size() - 1).endOffset();
    }

    /** The offset below which tombstones may go, if those that were there by a time may; 0 if there are none such. */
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
            // Its tombstones then count from the next mark's time, so the one goes that this delays the least.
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
