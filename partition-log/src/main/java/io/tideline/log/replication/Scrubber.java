package io.tideline.log.replication;

import io.tideline.log.store.LogStore;
import io.tideline.log.store.SegmentVerification;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Reads every segment periodically, one step at each tick, so that bit rot is found while other replicas can repair it.
 */
final class Scrubber {
    /** Keeps the first pass out of the way of a node's start. */
    private static final long FIRST_DELAY_MILLIS = 60_000;

    private final LogStore store;
    private final long intervalMillis;
    private final Queue<SegmentVerification> pass = new ArrayDeque<>();
    private long delayMillis;
    private boolean reading;

    Scrubber(LogStore store, long intervalMillis) {
        this.store = store;
        this.intervalMillis = intervalMillis;
        this.delayMillis = Math.min(FIRST_DELAY_MILLIS, intervalMillis);
    }

    void tick(long elapsedMillis) {
        if (pass.isEmpty()) {
            delayMillis -= elapsedMillis;
            if (delayMillis <= 0) {
                delayMillis = intervalMillis;
                pass.addAll(store.routineVerifications());
            }
        }
        if (!reading && !pass.isEmpty()) {
            reading = true;
            SegmentVerification current = pass.element();
            current.step(finding -> {
                reading = false;
                if (finding == SegmentVerification.Finding.DAMAGED) {
                    current.log().suspect(current.baseOffset(), current.offset());
                }
                if (finding != SegmentVerification.Finding.GOOD_SO_FAR) {
                    pass.remove();
                }
            });
        }
    }
}
