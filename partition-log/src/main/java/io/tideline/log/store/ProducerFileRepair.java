package io.tideline.log.store;

import io.tideline.log.format.Stored.ProducerFile;
import io.tideline.log.producers.Producers;
import io.tideline.log.producers.UnreadableProducerFile;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.log.state.LogState;
import io.tideline.protocol.record.RecordBatch;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rebuilds from the log the producer state that a damaged producer file held, and then drops the file. What the
 * log no longer has is noted as lost, for other replicas to give back. Owned by the event loop.
 */
final class ProducerFileRepair {
    private static final Logger LOG = LoggerFactory.getLogger(ProducerFileRepair.class);
    private static final int READ_BYTES = 1 << 20;

    private final ReplicaLog log;
    private final LogState state;
    private final Producers producers;
    private final ProducerSpiller spiller;
    private final UnreadableProducerFile damage;
    private final Runnable onEnded;
    private long offset;

    /** The file's batches below this offset were deleted before they could be read. */
    private long lostEndOffset;

    ProducerFileRepair(
            ReplicaLog log, LogState state, ProducerSpiller spiller, UnreadableProducerFile damage, Runnable onEnded) {
        this.log = log;
        this.state = state;
        this.producers = state.producers();
        this.spiller = spiller;
        this.damage = damage;
        this.onEnded = onEnded;
        this.offset = damage.file().getFirstOffset();
    }

    boolean isOf(ProducerFile file) {
        return file.getNumber() == damage.file().getNumber();
    }

    /** Each step is queued on the I/O thread, behind the spills that the last one caused. */
    void start() {
        log.ioThread().worker.require(() -> {}, this::readNext);
    }

    private void readNext() {
        Optional<ProducerFile> listed = listed();
        if (listed.isEmpty()) {
            onEnded.run();
            return;
        }
        ProducerFile file = listed.get();
        if (offset < Math.min(state.firstStoredOffset(), file.getEndOffset())) {
            offset = state.firstStoredOffset();
            lostEndOffset = Math.min(offset, file.getEndOffset());
        }
        if (offset >= file.getEndOffset()) {
            finish(file);
            return;
        }
        ReadRange range = new ReadRange(offset, file.getEndOffset(), READ_BYTES, true);
        if (log.isInMemory(offset)) {
            restore(log.readMemory(range));
        } else {
            // A damaged segment is repaired first, and the next lookup then starts this again.
            log.readDisk(range, this::restore, failure -> onEnded.run());
        }
    }

    private void restore(Records records) {
        listed().ifPresent(file -> {
            RecordBatch.split(records.bytes()).forEach(batch -> producers.restore(batch, file, state.highWatermark()));
            spiller.review();
        });
        records.bytes().release();
        offset = records.endOffset();
        start();
    }

    private void finish(ProducerFile file) {
        spiller.retiring(() -> producers.remove(file));
        log.onChanged();
        if (lostEndOffset == 0) {
            LOG.warn("Rebuilt some of the producers of {} from the log, as {}", log.name(), damage.getMessage());
        } else {
            LOG.warn(
                    "{} has lost producers whose records are deleted, as {}; asking its other replicas for them",
                    log.name(),
                    damage.getMessage());
            producers.lose(file, lostEndOffset);
            log.store().onProducersLost(log);
        }
        onEnded.run();
    }

    /** Empty once the file has expired, or the log has been reset or deleted. */
    private Optional<ProducerFile> listed() {
        return log.isDeleted() || producers != state.producers()
                ? Optional.empty()
                : producers.files().stream().filter(this::isOf).findAny();
    }
}
