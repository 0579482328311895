package io.tideline.log.aborts;

import io.tideline.log.segment.ReplicaFolder;
import io.tideline.protocol.record.RecordBatch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Identifies aborted batches from the abort index files, loading only the entries that matter at the current offset.
 * Blocks, and is for one thread.
 */
public final class AbortReader {
    private final ReplicaFolder folder;
    private final List<AbortFile> files;
    private final List<Aborts> besides;
    private Map<AbortFile, Aborts> loaded = Map.of();

    /** The loaded files are all that matter to the batches within these offsets. */
    private long loadedFrom;

    private long loadedUntil;

    /** Later transactions are left out, or one long one in each of many files would bring all of those in. */
    private long horizon;

    public AbortReader(ReplicaFolder folder, List<AbortFile> files) {
        this(folder, files, List.of());
    }

    AbortReader(ReplicaFolder folder, List<AbortFile> files, List<Aborts> besides) {
        this.folder = folder;
        this.files = files;
        this.besides = besides;
    }

    /** To be asked only of batches below the stable offset. It is quickest if they come in order. */
    public boolean covers(RecordBatch batch) throws AbortIndexDamage {
        if (!Aborts.isTransactionalData(batch)) {
            return false;
        }
        if (batch.baseOffset() < loadedFrom || batch.endOffset() > loadedUntil) {
            loadFor(batch);
        }
        return Stream.concat(besides.stream(), loaded.values().stream()).anyMatch(aborts -> aborts.covers(batch));
    }

    private void loadFor(RecordBatch batch) throws AbortIndexDamage {
        long nextHorizon = files.stream()
                .mapToLong(AbortFile::endOffset)
                .filter(end -> end >= batch.endOffset())
                .findFirst()
                .orElse(Long.MAX_VALUE);
        Map<AbortFile, Aborts> needed = new HashMap<>();
        long until = nextHorizon;
        for (AbortFile file : files) {
            if (file.firstOffset() >= batch.endOffset()) {
                until = Math.min(until, file.firstOffset());
            } else if (file.endOffset() > batch.baseOffset()) {
                Aborts known = nextHorizon == horizon ? loaded.get(file) : null;
                needed.put(
                        file,
                        known != null
                                ? known
                                : new Aborts(AbortIndex.read(folder, file).stream()
                                        .filter(abort -> abort.firstOffset() < nextHorizon)
                                        .toList()));
            }
        }
        loaded = needed;
        horizon = nextHorizon;
        loadedFrom = batch.baseOffset();
        loadedUntil = until;
    }
}
