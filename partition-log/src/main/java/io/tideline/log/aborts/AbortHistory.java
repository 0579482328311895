package io.tideline.log.aborts;

import io.tideline.log.format.Stored;
import io.tideline.log.segment.ReplicaFolder;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.record.RecordBatch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/**
 * The aborted transactions of one log whose markers are committed, and so can never be truncated. They go to the files
 * of the {@link AbortIndex}, and leave the heap once their batches have left memory. Owned by the event loop.
 */
public final class AbortHistory {
    /** The last entries of a file, which are yet to be written. */
    public record Run(AbortFile file, List<AbortedTransaction> aborts) {}

    private static final Aborts NONE = new Aborts(List.of());

    /** In the order of their markers. */
    private final ArrayDeque<AbortedTransaction> held = new ArrayDeque<>(0);

    private final Aborts heldByProducer = new Aborts(List.of());

    /**
     * From a checkpoint of folder format 1, where one entry can stand for many markers. They stay there, and never
     * change.
     */
    private Aborts inherited;

    private final long inheritedEnd;

    private List<AbortedTransaction> unfiled = new ArrayList<>();

    /**
     * The files as they will be once every run is written. Replaced whole, like the next, since other threads are given
     * them.
     */
    private List<AbortFile> files;

    private List<AbortFile> writtenFiles;
    private long writtenEnd;
    private List<AbortFile> spentFiles = List.of();

    public AbortHistory(List<Stored.AbortFile> stored, List<AbortedTransaction> inherited) {
        this.files = stored.stream().map(AbortFile::fromStored).toList();
        this.writtenFiles = files;
        this.inherited = inherited.isEmpty() ? NONE : new Aborts(inherited);
        this.inheritedEnd = inherited.stream()
                .mapToLong(AbortedTransaction::endOffset)
                .max()
                .orElse(0);
    }

    public void add(AbortedTransaction abort) {
        Invariant.check(
                held.isEmpty() || held.getLast().endOffset() < abort.endOffset(),
                "aborts would be indexed out of order");
        held.add(abort);
        heldByProducer.add(abort);
        unfiled.add(abort);
    }

    public boolean isEmpty() {
        return held.isEmpty() && files.isEmpty() && inherited.isEmpty();
    }

    /**
     * Whether an abort on the heap covers a batch. That is conclusive for a batch in the tail cache. For any other, the
     * {@link #files} must be read too.
     */
    public boolean holds(RecordBatch batch) {
        return Aborts.isTransactionalData(batch) && (heldByProducer.covers(batch) || inherited.covers(batch));
    }

    /** The files as a read will find them if it is queued after the writes of all runs. */
    public List<AbortFile> files() {
        return files;
    }

    /** A snapshot of the whole history, which any one thread may use. */
    public AbortReader snapshot(ReplicaFolder folder) {
        return new AbortReader(folder, writtenFiles, List.of(new Aborts(held), inherited));
    }

    /**
     * Gives a place in a file to every abort that has none. The runs must be written in order, and then reported to
     * {@link #onWritten}.
     *
     * @param segmentOf gives the base offset of the segment that holds an offset
     */
    public List<Run> takeUnfiled(LongUnaryOperator segmentOf) {
        List<Run> runs = new ArrayList<>();
        int next = 0;
        while (next < unfiled.size()) {
            int first = next;
            AbortedTransaction abort = unfiled.get(next++);
            AbortFile file = files.isEmpty() || !fits(abort, last(files), segmentOf)
                    ? AbortFile.startingWith(abort)
                    : last(files).plus(abort);
            while (next < unfiled.size() && fits(unfiled.get(next), file, segmentOf)) {
                file = file.plus(unfiled.get(next++));
            }
            files = with(files, file);
            runs.add(new Run(file, List.copyOf(unfiled.subList(first, next))));
        }
        if (next > 0) {
            unfiled = new ArrayList<>();
        }
        return runs;
    }

    public void onWritten(List<Run> runs) {
        for (Run run : runs) {
            writtenEnd = run.file().endOffset();
            if (!files.isEmpty() && run.file().baseOffset() >= files.get(0).baseOffset()) {
                writtenFiles = with(writtenFiles, run.file());
            }
        }
    }

    /** Frees the heap of those that are written, and have no batch at or after an offset. */
    public void releaseBelow(LongSupplier offset) {
        if (!held.isEmpty()) {
            dropHeld(Math.min(writtenEnd, offset.getAsLong()));
        }
    }

    /** For when no aborted record is left below an offset. */
    public void forgetBelow(long offset) {
        dropHeld(offset);
        unfiled.removeIf(abort -> abort.endOffset() <= offset);
        inherited = inheritedEnd <= offset ? NONE : inherited;
        int spent = (int)
                files.stream().takeWhile(file -> file.endOffset() <= offset).count();
        if (spent > 0) {
            long lastSpent = files.get(spent - 1).baseOffset();
            spentFiles = Stream.concat(spentFiles.stream(), files.stream().limit(spent))
                    .toList();
            files = List.copyOf(files.subList(spent, files.size()));
            writtenFiles = writtenFiles.stream()
                    .filter(file -> file.baseOffset() > lastSpent)
                    .toList();
        }
    }

    /** The files that have been forgotten since the last call, for deletion. */
    public List<AbortFile> takeSpentFiles() {
        List<AbortFile> spent = spentFiles;
        spentFiles = List.of();
        return spent;
    }

    /** Leaves out what {@link #takeUnfiled} has yet to take. */
    public List<Stored.AbortFile> storedFiles() {
        return files.stream().map(AbortFile::toStored).toList();
    }

    public Stream<AbortedTransaction> inherited() {
        return inherited.all();
    }

    public int heldCount() {
        return held.size();
    }

    private void dropHeld(long offset) {
        while (!held.isEmpty() && held.getFirst().endOffset() <= offset) {
            heldByProducer.remove(held.removeFirst());
        }
    }

    private static boolean fits(AbortedTransaction abort, AbortFile file, LongUnaryOperator segmentOf) {
        return file.entries() < AbortFile.MAX_ENTRIES
                && segmentOf.applyAsLong(abort.markerOffset()) <= file.baseOffset();
    }

    private static AbortFile last(List<AbortFile> files) {
        return files.get(files.size() - 1);
    }

    private static List<AbortFile> with(List<AbortFile> files, AbortFile newest) {
        return Stream.concat(files.stream().filter(file -> file.baseOffset() < newest.baseOffset()), Stream.of(newest))
                .toList();
    }
}
