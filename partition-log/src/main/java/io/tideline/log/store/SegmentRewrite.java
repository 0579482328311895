package io.tideline.log.store;

import io.tideline.log.segment.Segment;
import io.tideline.log.segment.SegmentDraft;
import io.tideline.protocol.Invariant;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One new segment that is to take the place of a run of old ones. It is written aside and synced, moved into the
 * replica's folder under a name of its own, and then swapped in by a single journal entry. The old files go when that
 * is durable, so a crash at any point leaves either all the old segments or the new one. Owned by the event loop.
 */
public final class SegmentRewrite {
    /** Runs on the rewrite's thread. */
    public interface Work<T> {
        T on(SegmentDraft draft) throws IOException;
    }

    private final ReplicaLog log;
    private final IoThread ioThread;
    private final List<Segment> replaced;
    private final SegmentDraft draft;
    private final int revision;

    public SegmentRewrite(ReplicaLog log, IoThread ioThread, List<Segment> replaced) {
        this.log = log;
        this.ioThread = ioThread;
        this.replaced = replaced;
        this.draft = log.store().drafts().begin(ioThread.staging);
        this.revision = log.revision();
        Invariant.check(last().endOffset() <= log.checkpointedEnd(), "a segment is rewritten before its checkpoint");
    }

    /** Whether the old segments are still in the log, as they were. */
    public boolean isCurrent() {
        return log.isAt(revision)
                && replaced.stream()
                        .allMatch(segment -> log.segmentAt(segment.baseOffset()).equals(Optional.of(segment)));
    }

    /** Adds to the draft. A failure abandons the rewrite. */
    public <T> void work(Work<T> work, Consumer<T> then, Consumer<IOException> otherwise) {
        ioThread.worker.attempt(() -> work.on(draft), then, failure -> {
            abandon();
            otherwise.accept(failure);
        });
    }

    /**
     * Finishes the draft and swaps it in, unless the log has moved on.
     *
     * @param dirty whether the draft has batches from another replica
     * @param then told whether it was swapped in
     */
    public void install(boolean dirty, Consumer<Boolean> then, Consumer<IOException> otherwise) {
        work(
                SegmentDraft::finish,
                written -> {
                    Invariant.check(written.endOffset() == last().endOffset(), "a rewritten segment ends elsewhere");
                    if (isCurrent()) {
                        Segment timed = written.writtenBetween(
                                replaced.get(0).openedMillis(),
                                replaced.stream()
                                        .mapToLong(Segment::writtenMillis)
                                        .max()
                                        .orElseThrow());
                        log.ioThread()
                                .worker
                                .require(
                                        () -> log.files().writer().adopt(draft), () -> then.accept(swap(timed, dirty)));
                    } else {
                        abandon();
                        then.accept(false);
                    }
                },
                otherwise);
    }

    public void abandon() {
        // A failure is ignored, because the next start empties the drafts folder.
        ioThread.worker.attempt(
                () -> {
                    draft.discard();
                    return true;
                },
                done -> {},
                failure -> {});
    }

    private boolean swap(Segment replacement, boolean dirty) {
        if (!isCurrent()) {
            log.ioThread().worker.require(() -> log.files().writer().drop(List.of(replacement)), () -> {});
            return false;
        }
        log.swap(replaced.get(0).baseOffset(), replacement, dirty);
        return true;
    }

    private Segment last() {
        return replaced.get(replaced.size() - 1);
    }
}
