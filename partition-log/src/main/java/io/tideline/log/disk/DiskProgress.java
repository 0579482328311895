package io.tideline.log.disk;

import java.util.concurrent.atomic.AtomicLong;

/** Shows other threads whether records wait for the disk, and whether it is making progress. */
public final class DiskProgress {
    /** A stamp while nothing waits. */
    public static final long IDLE = -1;

    /** Odd while a frame is being written. */
    private final AtomicLong journalSteps = new AtomicLong();

    private final AtomicLong otherSteps = new AtomicLong();
    private volatile boolean journalWaits;
    private volatile boolean writersWait;

    /** {@link #IDLE}, or a number that changes whenever the work that holds records up makes progress. */
    public long stamp() {
        long journal = journalSteps.get();
        if (journal % 2 == 1) {
            return journal;
        }
        return journalWaits || writersWait ? journal + 2 * otherSteps.get() : IDLE;
    }

    /**
     * The same, but only while records wait for segments to be written or synced, and not for the journal's own write.
     */
    public long backlogStamp() {
        return journalSteps.get() % 2 == 1 ? IDLE : stamp();
    }

    /** To be called before and after each write of the journal. */
    public void stepJournal() {
        journalSteps.incrementAndGet();
    }

    /** To be called after each other piece of disk work, and along the way by a long one. */
    public void step() {
        otherSteps.incrementAndGet();
    }

    public void setJournalWaits(boolean waits) {
        journalWaits = waits;
    }

    public void setWritersWait(boolean wait) {
        writersWait = wait;
    }
}
