package io.tideline.log.state;

import io.tideline.log.format.Stored;
import io.tideline.protocol.Invariant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The leader epoch cache: the offset at which each leader epoch's records begin. An epoch in which nothing was written
 * is not listed.
 */
final class EpochHistory {
    private final NavigableMap<Integer, Long> startOffsets = new TreeMap<>();
    private @Nullable LongToIntFunction frozen;

    EpochHistory(List<Stored.Epoch> stored) {
        stored.forEach(epoch -> startOffsets.put(epoch.getEpoch(), epoch.getStartOffset()));
    }

    int lastEpoch() {
        return startOffsets.isEmpty() ? EpochEnd.NO_EPOCH : startOffsets.lastKey();
    }

    void append(int epoch, long baseOffset) {
        int last = lastEpoch();
        Invariant.check(epoch >= last, "a batch's leader epoch is older than the log's");
        if (epoch > last) {
            startOffsets.put(epoch, baseOffset);
            frozen = null;
        }
    }

    void truncate(long endOffset) {
        startOffsets.values().removeIf(start -> start >= endOffset);
        frozen = null;
    }

    EpochEnd endOf(int epoch, long logEndOffset) {
        Integer found = startOffsets.floorKey(epoch);
        Map.Entry<Integer, Long> next = startOffsets.higherEntry(epoch);
        return new EpochEnd(found == null ? EpochEnd.NO_EPOCH : found, next == null ? logEndOffset : next.getValue());
    }

    /** The epoch of the last record at or before each offset, as it is now. For any thread. */
    LongToIntFunction frozen() {
        if (frozen == null) {
            long[] starts =
                    startOffsets.values().stream().mapToLong(Long::longValue).toArray();
            int[] epochs =
                    startOffsets.keySet().stream().mapToInt(Integer::intValue).toArray();
            frozen = offset -> {
                int found = Arrays.binarySearch(starts, offset);
                int index = found >= 0 ? found : -found - 2;
                return index < 0 ? EpochEnd.NO_EPOCH : epochs[index];
            };
        }
        return frozen;
    }

    List<Stored.Epoch> toStored() {
        return startOffsets.entrySet().stream()
                .map(entry -> Stored.Epoch.newBuilder()
                        .setEpoch(entry.getKey())
                        .setStartOffset(entry.getValue())
                        .build())
                .toList();
    }
}
