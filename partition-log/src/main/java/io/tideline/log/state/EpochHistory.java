package io.tideline.log.state;

import io.tideline.log.format.Stored;
import io.tideline.protocol.Invariant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The offset at which each leader epoch's records begin. An epoch in which nothing was written is not listed. */
final class EpochHistory {
    private final NavigableMap<Integer, Long> startOffsets = new TreeMap<>();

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
        }
    }

    void truncate(long endOffset) {
        startOffsets.values().removeIf(start -> start >= endOffset);
    }

    EpochEnd endOf(int epoch, long logEndOffset) {
        Integer found = startOffsets.floorKey(epoch);
        Map.Entry<Integer, Long> next = startOffsets.higherEntry(epoch);
        return new EpochEnd(found == null ? EpochEnd.NO_EPOCH : found, next == null ? logEndOffset : next.getValue());
    }

    int epochAt(long offset) {
        for (Map.Entry<Integer, Long> entry : startOffsets.descendingMap().entrySet()) {
            if (entry.getValue() <= offset) {
                return entry.getKey();
            }
        }
        return EpochEnd.NO_EPOCH;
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
