package io.tideline.log.producers;

import io.tideline.log.format.Stored;
import io.tideline.log.format.Stored.ProducerFile;
import io.tideline.log.segment.ReplicaFolder;
import io.tideline.log.segment.SegmentWriter;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Producers on their way from memory to a new file. The newest files are merged into it while they are at most twice
 * its size, so a log has few files, and a producer is rewritten only a few times.
 */
public final class ProducerSpill {
    /** Bounds how long a merge holds up its disk thread. */
    private static final int MAX_MERGED_PAGES = 4096;

    /**
     * What a spill has written.
     *
     * @param file empty if there was nothing to keep
     * @param merged the files that it takes the place of
     * @param failure what kept it from merging any
     */
    public record Outcome(
            Optional<ProducerFile> file,
            List<ProducerFile> merged,
            long lastForgottenId,
            Optional<UnreadableProducerFile> failure) {}

    private final long fileNumber;
    private final List<Stored.Producer> producers;
    private final long heapBytes;
    private final List<ProducerFile> files;
    private final int firstMergeable;
    private final long expiredMillis;

    ProducerSpill(
            long fileNumber,
            List<Stored.Producer> producers,
            long heapBytes,
            List<ProducerFile> files,
            Predicate<ProducerFile> mayMerge,
            long expiredMillis) {
        this.fileNumber = fileNumber;
        this.producers = producers;
        this.heapBytes = heapBytes;
        this.files = files;
        this.expiredMillis = expiredMillis;
        int first = files.size();
        while (first > 0 && mayMerge.test(files.get(first - 1))) {
            first--;
        }
        this.firstMergeable = first;
    }

    /** What it will free. */
    public long heapBytes() {
        return heapBytes;
    }

    List<Stored.Producer> producers() {
        return producers;
    }

    /** Blocks, and syncs nothing. {@code onProgress} is run as a long merge makes progress. */
    public Outcome write(ReplicaFolder folder, SegmentWriter writer, Runnable onProgress) throws IOException {

        try {
            return write(firstMerged(), folder, writer, onProgress);
        } catch (UnreadableProducerFile failure) {
            Outcome alone = write(files.size(), folder, writer, onProgress);
            return new Outcome(alone.file(), List.of(), alone.lastForgottenId(), Optional.of(failure));
        }
    }

    private int firstMerged() {
        long bytes = producers.stream()
                .mapToLong(producer -> ProducerPages.ENTRY_HEADER_BYTES + producer.getSerializedSize())
                .sum();
        long pages = (bytes + ProducerPages.PAGE_BYTES - 1) / ProducerPages.PAGE_BYTES;
        int first = files.size();
        while (first > firstMergeable
                && files.get(first - 1).getPages() <= Math.min(2 * pages, MAX_MERGED_PAGES - pages)) {
            pages += files.get(--first).getPages();
        }
        return first;
    }

    private Outcome write(int firstMerged, ReplicaFolder folder, SegmentWriter writer, Runnable onProgress)
            throws IOException {
        List<ProducerFile> older = files.subList(0, firstMerged);
        List<ProducerFile> merged = files.subList(firstMerged, files.size());
        ProducerPages.Writer out = new ProducerPages.Writer(writer, fileNumber);
        long lastForgottenId = 0;
        for (ProducerReader.Scan scan = new ProducerReader(folder, merged).scan(producers, 0); scan.hasNext(); ) {
            Stored.Producer producer = scan.next();
            // An older piece of its history, left behind, would be mistaken for the whole history.
            if (ProducerHistory.last(producer.getBatchesList()).getWrittenMillis() <= expiredMillis
                    && !ProducerReader.mayHold(older, producer.getId())) {
                lastForgottenId = producer.getId();
            } else {
                out.add(producer);
            }
            onProgress.run();
        }
        return new Outcome(out.finish(), merged, lastForgottenId, Optional.empty());
    }
}
