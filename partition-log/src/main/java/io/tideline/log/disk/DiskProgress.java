package io.tideline.log.disk;

import java.util.concurrent.atomic.AtomicLong;

/** Shows another thread whether records wait for the disk, and whether it is getting anywhere. */
public final class DiskProgress {
    /** The {@link #stamp} while nothing waits. */
    public static final long IDLE = -1;

    private final AtomicLong steps = new AtomicLong();
    private volatile boolean journalWaits;
    private volatile boolean writersWait;

    /** {@link #IDLE}, or a number that changes with every write that the disk finishes. */
    public long stamp() {
        return journalWaits || writersWait ? steps.get() : IDLE;
    }

    public void step() {
        steps.incrementAndGet();
    }

    public void setJournalWaits(boolean waits) {
        journalWaits = waits;
    }

    public void setWritersWait(boolean wait) {
        writersWait = wait;
    }
}
