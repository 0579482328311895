package io.tideline.log.store;

import io.tideline.log.disk.DiskWorker;
import io.tideline.log.format.Stored.ProducerFile;
import io.tideline.log.producers.ProducerSpill;
import io.tideline.log.producers.Producers;
import io.tideline.log.producers.UnreadableProducerFile;
import io.tideline.log.state.LogState;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes and deletes one replica's producer files, live and in a replay. None of that is journalled. A checkpoint has
 * the list of files together with the producers in memory, and its files stay until a later checkpoint is complete.
 */
final class ProducerSpiller {
    /** Bounds what one log adds to a checkpoint, a rebuild's first message and a pass of compaction. */
    private static final int MAX_IN_MEMORY = 10_000;

    /** How much a log may grow before it tries again, if too few were committed. */
    private static final int RETRY_GROWTH = 1_000;

    interface Host {
        boolean mayMerge(ProducerFile file);

        /** Some producers are about to be spilled because they are below the current high watermark. */
        void onSpilling();

        void onUnreadable(UnreadableProducerFile failure);

        /** The next checkpoint has to include the log. */
        void onChanged();
    }

    private final ReplicaFiles files;
    private final DiskWorker worker;
    private final LogState state;
    private final ProducerBudget budget;
    private final Host host;

    /** Files that have left the log, and that a checkpoint may list. */
    private List<Long> retired = List.of();

    private long nextNumber;
    private long firstUncaptured;
    private long heapBytes;
    private int triggerCount = MAX_IN_MEMORY;
    private boolean deleted;

    /** Nothing counts against the budget before {@link #review}. */
    ProducerSpiller(ReplicaFiles files, DiskWorker worker, LogState state, ProducerBudget budget, Host host) {
        this.files = files;
        this.worker = worker;
        this.state = state;
        this.budget = budget;
        this.host = host;
        this.nextNumber = state.producers().files().stream()
                        .mapToLong(ProducerFile::getNumber)
                        .max()
                        .orElse(0)
                + 1;
        this.firstUncaptured = nextNumber;
    }

    long heapBytes() {
        return heapBytes;
    }

    boolean mayBeInCheckpoint(ProducerFile file) {
        return file.getNumber() < firstUncaptured;
    }

    /** To be called after any change to the producers, once that change has gone to the journal. */
    void review() {
        Producers producers = state.producers();
        account();
        if (!producers.files().isEmpty()) {
            budget.onFiles();
        }
        if (producers.size() > triggerCount) {
            triggerCount = producers.size() + RETRY_GROWTH;
            spill();
        } else if (producers.size() < MAX_IN_MEMORY) {
            triggerCount = MAX_IN_MEMORY;
        }
        budget.enforce();
    }

    void spill() {
        Producers producers = state.producers();
        if (deleted || producers.isSpilling()) {
            return;
        }
        Optional<ProducerSpill> started = producers.startSpill(nextNumber, state.highWatermark(), host::mayMerge);
        account();
        started.ifPresent(spill -> {
            long number = nextNumber++;
            budget.addLeaving(spill.heapBytes());
            host.onSpilling();
            worker.require(() -> spill.write(files.folder(), files.writer(), worker::step), outcome -> {
                budget.addLeaving(-spill.heapBytes());
                onSpilled(producers, spill, number, outcome);
            });
        });
    }

    /** Runs a change, and retires the producer files that it removes from the log. */
    void retiring(Runnable change) {
        List<ProducerFile> before = state.producers().files();
        change.run();
        if (!before.isEmpty()) {
            Set<Long> kept = state.producers().files().stream()
                    .map(ProducerFile::getNumber)
                    .collect(Collectors.toSet());
            before.stream()
                    .map(ProducerFile::getNumber)
                    .filter(number -> !kept.contains(number))
                    .forEach(this::retire);
        }
    }

    /** Returns what to run when a checkpoint of the log as it is now is complete. */
    Runnable onCaptured() {
        List<Long> unlisted = retired;
        retired = List.of();
        firstUncaptured = nextNumber;
        return () -> delete(unlisted);
    }

    void onDeleted() {
        deleted = true;
        review();
    }

    private void account() {
        long before = heapBytes;
        heapBytes = deleted ? 0 : state.producers().heapBytes();
        budget.onResized(this, before, heapBytes);
    }

    private void onSpilled(Producers producers, ProducerSpill spill, long number, ProducerSpill.Outcome outcome) {
        boolean isCurrent = producers == state.producers() && !deleted;
        if (isCurrent) {
            retiring(() -> producers.onSpilled(spill, outcome));
            host.onChanged();
            outcome.failure().ifPresent(host::onUnreadable);
        }
        if (!isCurrent || outcome.file().isEmpty()) {
            delete(List.of(number));
        }
        review();
    }

    private void retire(long number) {
        if (number < firstUncaptured) {
            retired = Stream.concat(retired.stream(), Stream.of(number)).toList();
            host.onChanged();
        } else {
            delete(List.of(number));
        }
    }

    private void delete(List<Long> numbers) {
        // The folder of a deleted log may already be that of its next incarnation.
        if (!numbers.isEmpty() && !deleted) {
            worker.require(() -> files.writer().dropProducerFiles(numbers), () -> {});
        }
    }
}
