package io.tideline.log.store;

import io.tideline.log.format.Stored;
import io.tideline.log.format.Stored.ProducerFile;
import io.tideline.log.producers.PartitionProducer;
import io.tideline.log.producers.ProducerReader;
import io.tideline.log.producers.Producers;
import io.tideline.log.producers.RememberedBatches;
import io.tideline.log.producers.UnreadableProducerFile;
import io.tideline.log.state.LogState;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one replica's producers back from disk, copies them between replicas, and expires them. Owned by the event
 * loop.
 */
public final class ReplicaProducers {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaProducers.class);

    private final ReplicaLog log;
    private final LogState state;
    private final ProducerSpiller spiller;
    private @Nullable ProducerFileRepair repair;

    ReplicaProducers(ReplicaLog log, LogState state, ProducerBudget budget) {
        this.log = log;
        this.state = state;
        this.spiller = new ProducerSpiller(log.files(), log.ioThread().worker, state, budget, new SpillerHost());
    }

    /** Loads a producer from disk ahead of a retry, and keeps it in memory until {@link #onUsed}. */
    public void prefetch(long id) {
        Runnable unpin = pin(id);
        log.store().producerLoads().keep(new PartitionProducer(log.name().partition(), id), pin(id));
        load(id, unpin);
    }

    public void onUsed(long id) {
        log.store().producerLoads().release(log.name().partition(), id);
    }

    public RememberedBatches rememberedBatches() {
        return new RememberedBatches(state.producers(), log.files().folder());
    }

    /** It is not journalled: to remember them again after a crash does no harm. */
    public void expire(long sinceMillis) {
        Producers producers = state.producers();
        if (producers.size() == 0
                && producers.files().isEmpty()
                && producers.lost().isEmpty()) {
            return;
        }
        int before = producers.size();
        spiller.retiring(() ->
                producers.expire(sinceMillis, id -> state.openTransaction(id).isPresent()));
        if (producers.size() != before) {
            log.onChanged();
        }
        spiller.review();
    }

    /** Reads the first of the producers in a range of ids, with their batches below an offset, for another replica. */
    public void readPage(long fromId, long lastId, long endOffset, Consumer<Optional<Stored.ProducerPage>> then) {
        Producers producers = state.producers();
        ProducerReader reader = new ProducerReader(
                log.files().folder(),
                producers.files().stream()
                        .filter(file -> file.getFirstId() <= lastId)
                        .toList());
        List<Stored.Producer> inMemory = producers.inMemory().toList();
        long lastForgotten = producers.lastForgotten();
        Optional<Stored.LostProducers> lost = producers.lost();
        log.ioThread()
                .worker
                .attempt(
                        () -> {
                            Stored.ProducerPage.Builder page = reader.page(inMemory, fromId, lastId, endOffset);
                            lost.ifPresent(page::setLost);
                            return page.setLastForgottenProducerId(lastForgotten)
                                    .build();
                        },
                        page -> then.accept(Optional.of(page)),
                        failure -> {
                            onFailure(producers, failure);
                            then.accept(Optional.empty());
                        });
    }

    /** Takes what another replica's {@link #readPage} gave, and calls back when there is room for more. */
    public void addPage(Stored.ProducerPage page, Runnable then) {
        state.addProducers(page);
        log.store()
                .change(
                        log,
                        JournalEntries.producers(log.id(), page),
                        () -> log.ioThread().worker.require(() -> {}, then));
        spiller.review();
        if (page.hasLost()) {
            log.store().onProducersLost(log);
        }
    }

    /**
     * Like {@link #addPage}, for producers that were lost. It is not journalled: until the next checkpoint, a restart
     * finds the damaged file or the loss again.
     */
    public void restorePage(Stored.ProducerPage page, Runnable then) {
        state.restoreProducers(page);
        spiller.review();
        log.ioThread().worker.require(() -> {}, then);
    }

    /** The last of those pages has been taken. */
    public void onRestored() {
        state.producers().onRestored();
        log.onChanged();
    }

    /** Ends the wait of the lost producers for another replica's copy. */
    public void acceptLoss() {
        state.producers().acceptLoss();
        log.onChanged();
    }

    ProducerSpiller spiller() {
        return spiller;
    }

    /** Keeps a producer in memory until the result is run. */
    Runnable pin(long id) {
        return state.producers().pin(id);
    }

    /**
     * For a producer that is pinned. It calls back whether or not the read has succeeded, and at once if none is
     * needed.
     */
    void load(long id, Runnable then) {
        Producers producers = state.producers();
        if (producers.isLoaded(id)) {
            spiller.review();
            then.run();
            return;
        }
        ProducerReader reader = new ProducerReader(log.files().folder(), producers.files());
        log.store().producerLoads().onRead();
        log.ioThread()
                .worker
                .attempt(
                        () -> reader.historyOf(id),
                        history -> {
                            producers.onLoaded(id, history, state.highWatermark());
                            spiller.review();
                            then.run();
                        },
                        failure -> {
                            onFailure(producers, failure);
                            then.run();
                        });
    }

    private void onFailure(Producers producers, IOException failure) {
        LOG.debug("Cannot read the producers of {}", log.name(), failure);
        if (failure instanceof UnreadableProducerFile unreadable
                && unreadable.isDamaged()
                && repair == null
                && producers == state.producers()) {
            // One file at a time. Damage in another is found again by the next read of it.
            repair = new ProducerFileRepair(log, state, spiller, unreadable, () -> repair = null);
            repair.start();
        }
    }

    private final class SpillerHost implements ProducerSpiller.Host {
        @Override
        public boolean mayMerge(ProducerFile file) {
            return !log.store().isFull() && (repair == null || !repair.isOf(file));
        }

        @Override
        public void onSpilling() {
            log.store().change(log, JournalEntries.highWatermark(log.id(), state.highWatermark()), () -> {});
        }

        @Override
        public void onUnreadable(UnreadableProducerFile failure) {
            onFailure(state.producers(), failure);
        }

        @Override
        public void onChanged() {
            log.onChanged();
        }
    }
}
