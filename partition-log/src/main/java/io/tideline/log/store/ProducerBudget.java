package io.tideline.log.store;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Keeps the producers of all logs within a bound on the heap, by having the logs that hold most move theirs to disk.
 */
final class ProducerBudget {
    private final long limitBytes;
    private final Set<ProducerSpiller> holders = new LinkedHashSet<>();
    private long usedBytes;

    /** The part of {@link #usedBytes} that is being written. */
    private long leavingBytes;

    /**
     * The usage at which the next spill starts. It is above the limit while too few producers are committed to get
     * below it, so that not every append scans all logs.
     */
    private long triggerBytes;

    private boolean hasHadFiles;

    ProducerBudget(long limitBytes) {
        this.limitBytes = limitBytes;
        this.triggerBytes = limitBytes;
    }

    long usedBytes() {
        return usedBytes;
    }

    /** While this is false, every producer of every log is in memory. */
    boolean hasHadFiles() {
        return hasHadFiles;
    }

    void onFiles() {
        hasHadFiles = true;
    }

    void onResized(ProducerSpiller holder, long fromBytes, long toBytes) {
        usedBytes += toBytes - fromBytes;
        if (toBytes == 0) {
            holders.remove(holder);
        } else if (fromBytes == 0) {
            holders.add(holder);
        }
    }

    void addLeaving(long bytes) {
        leavingBytes += bytes;
    }

    void enforce() {
        if (stayingBytes() <= triggerBytes) {
            triggerBytes = Math.min(triggerBytes, nextTrigger());
            return;
        }
        // A spill may end within this call, and come back here.
        triggerBytes = Long.MAX_VALUE;
        List<ProducerSpiller> largestFirst = new ArrayList<>(holders);
        largestFirst.sort(Comparator.comparingLong(ProducerSpiller::heapBytes).reversed());
        for (Iterator<ProducerSpiller> next = largestFirst.iterator();
                next.hasNext() && stayingBytes() > limitBytes / 8 * 7; ) {
            next.next().spill();
        }
        triggerBytes = nextTrigger();
    }

    private long nextTrigger() {
        return Math.max(limitBytes, stayingBytes() + limitBytes / 16);
    }

    private long stayingBytes() {
        return usedBytes - leavingBytes;
    }
}
