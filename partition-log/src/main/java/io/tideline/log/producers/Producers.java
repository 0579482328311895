package io.tideline.log.producers;

import io.tideline.log.format.Stored;
import io.tideline.log.format.Stored.LostProducers;
import io.tideline.log.format.Stored.ProducerBatch;
import io.tideline.log.format.Stored.ProducerFile;
import io.tideline.log.segment.Segment;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.ProducerIdLayout;
import io.tideline.protocol.record.RecordBatch;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One log's idempotent producers: those in memory, and the list of the files that hold the rest. A producer's history
 * is the merger of what is in both. Only committed batches go to a file, so a truncation changes none.
 */
public final class Producers {
    /** In place of the last forgotten id, where nothing is known of which were. */
    private static final long ANY = Long.MAX_VALUE;

    private static final int ENTRY_HEAP_BYTES = 176;
    private static final int BATCH_HEAP_BYTES = 80;

    private static final class Entry {
        /** Empty for a producer that was looked for in the files, and may not be there. */
        List<ProducerBatch> history;

        /** No file can add to the history. */
        boolean whole;

        /** The files may lack some of the history. */
        boolean dirty;

        int pins;

        Entry(List<ProducerBatch> history, boolean whole) {
            this.history = history;
            this.whole = whole;
        }
    }

    /** The least recently used first. */
    private final Map<Long, Entry> entries = new LinkedHashMap<>();

    private List<ProducerFile> files;
    private long batchCount;
    private long lastForgotten;
    private long lastGapEndOffset;
    private @Nullable LostProducers lost;
    private boolean incomplete;

    /** The producers that have written nothing since this time may be forgotten. */
    private long expiredMillis = Long.MIN_VALUE;

    /** While a spill is under way, the changes of time that its file will have missed. */
    private @Nullable LongUnaryOperator missedRetiming;

    public Producers(Stored.Log stored) {
        files = List.copyOf(stored.getProducerFilesList());
        incomplete = stored.getLacksProducers();
        lastGapEndOffset = stored.getLastGapEndOffset();
        lost = stored.hasLostProducers() ? stored.getLostProducers() : null;
        lastForgotten = stored.hasLastForgottenProducerId() || stored.getEndOffset() == 0
                ? Math.max(stored.getLastForgottenProducerId(), ProducerIdLayout.LAST_FOREIGN)
                : ANY;
        stored.getProducersList()
                .forEach(producer -> setHistory(change(producer.getId()), new ArrayList<>(producer.getBatchesList())));
    }

    public void storeIn(Stored.Log.Builder log) {
        log.addAllProducers(inMemory().toList())
                .addAllProducerFiles(files)
                .setLastGapEndOffset(lastGapEndOffset)
                .setLastForgottenProducerId(lastForgotten)
                .setLacksProducers(incomplete);
        lost().ifPresent(log::setLostProducers);
    }

    /** For a log that is to go on from an offset of this one. It has to fetch what the files say of the time before, and what is lost of it. */
    public void storeBelow(long offset, Stored.Log.Builder log) {
        log.addAllProducers(inMemory()
                        .flatMap(producer -> ProducerReader.below(offset, producer).stream())
                        .toList())
                .setLastForgottenProducerId(lastForgotten)
                .setLacksProducers(
                        incomplete || lost != null || files.stream().anyMatch(file -> file.getFirstOffset() < offset));
    }

    /** The pieces of history that are in memory, the least recently used first. */
    public Stream<Stored.Producer> inMemory() {
        return entries.entrySet().stream()
                .filter(entry -> !entry.getValue().history.isEmpty())
                .map(entry -> toStored(entry.getKey(), entry.getValue()));
    }

    public List<ProducerFile> files() {
        return files;
    }

    /** How many are in memory. */
    public int size() {
        return entries.size();
    }

    public long heapBytes() {
        return (long) entries.size() * ENTRY_HEAP_BYTES + batchCount * BATCH_HEAP_BYTES;
    }

    public long lastForgotten() {
        return lastForgotten;
    }

    public Optional<LostProducers> lost() {
        return Optional.ofNullable(lost);
    }

    public boolean isIncomplete() {
        return incomplete;
    }

    /**
     * Whether all that the log knows of a producer is in memory, as {@link #knows} and {@link #markerSerial} need it to
     * be. It is not while another replica may yet give back what was lost of it.
     */
    public boolean isLoaded(long id) {
        if (lost != null && !lost.getAccepted() && ProducerLoss.mayHold(lost, id)) {
            return false;
        }
        if (files.isEmpty()) {
            return true;
        }
        Entry entry = entries.get(id);
        return (entry != null && entry.whole) || !mayBeFiled(id);
    }

    public boolean knows(long id) {
        return !historyOf(id).isEmpty();
    }

    public long markerSerial(long id) {
        List<ProducerBatch> history = historyOf(id);
        return history.isEmpty() ? 0 : ProducerHistory.last(history).getMarkerSerial();
    }

    public SequenceCheck check(RecordBatch batch) {
        if (!isLoaded(batch.producerId())) {
            return new SequenceCheck.NotLoaded();
        }
        List<ProducerBatch> history = historyOf(batch.producerId());
        SequenceCheck verdict = check(history, batch);
        return lost == null ? verdict : ProducerLoss.amend(verdict, lost, history, batch);
    }

    private SequenceCheck check(List<ProducerBatch> history, RecordBatch batch) {
        if (history.isEmpty()) {
            return ProducerHistory.IN_ORDER;
        }
        SequenceCheck check = ProducerHistory.check(history, batch);
        return check instanceof SequenceCheck.Refused && mayFollowAGap(ProducerHistory.last(history), batch)
                ? ProducerHistory.IN_ORDER
                : check;
    }

    /**
     * A leader that has forgotten a producer may compact its last batches away and keep an earlier one, which a copy of
     * the log then takes for the last. Only the batch's own time tells how old that is, since a copy dates it by its
     * segment. That time is set by the client, so the id must be old enough too.
     */
    private boolean mayFollowAGap(ProducerBatch last, RecordBatch batch) {
        return batch.producerEpoch() >= last.getProducerEpoch()
                && last.getEndOffset() < lastGapEndOffset
                && last.getMaxTimestamp() <= expiredMillis
                && batch.producerId() <= ProducerIdLayout.lastAt(expiredMillis);
    }

    public void append(RecordBatch batch, long highWatermark, long nowMillis) {
        if (batch.isGap()) {
            // The leader has compacted away the batches of producers that it had forgotten, and this replica never sees
            // their ids.
            forgetUpTo(nowMillis == Segment.UNKNOWN_TIME ? ANY : ProducerIdLayout.lastAt(nowMillis));
            lastGapEndOffset = batch.endOffset();
        }
        if (ProducerHistory.records(batch)) {
            List<ProducerBatch> history = change(batch.producerId()).history;
            batchCount -= history.size();
            ProducerHistory.append(history, ProducerHistory.entryFor(batch, nowMillis), highWatermark);
            batchCount += history.size();
        }
    }

    public void truncate(long endOffset) {
        Invariant.check(
                files.stream().allMatch(file -> file.getEndOffset() <= endOffset),
                "a truncation reaches batches that are in a producer file");
        for (Entry entry : entries.values()) {
            batchCount -= entry.history.size();
            entry.history.removeIf(batch -> batch.getBaseOffset() >= endOffset);
            batchCount += entry.history.size();
        }
        entries.values().removeIf(entry -> entry.history.isEmpty() && entry.pins == 0);
    }

    /** Keeps a producer in memory until the result is run. */
    public Runnable pin(long id) {
        Entry entry = use(id);
        entry.pins++;
        return () -> entry.pins--;
    }

    /** Takes what the files had of a producer that has been pinned since they were listed. */
    public void onLoaded(long id, List<ProducerBatch> filed, long highWatermark) {
        Entry entry = use(id);
        setHistory(entry, ProducerHistory.merge(entry.history, filed, highWatermark));
        entry.whole = true;
    }

    /** Adds the next page of producers that was copied from the leader. */
    public void add(Stored.ProducerPage page, long highWatermark) {
        restore(page, highWatermark);
        if (page.hasLost()) {
            lose(page.getLost());
        }
        incomplete = page.hasNextId();
    }

    /** Adds what another replica knows of some producers. */
    public void restore(Stored.ProducerPage page, long highWatermark) {
        page.getProducersList().forEach(producer -> add(producer.getId(), producer.getBatchesList(), highWatermark));
        forgetUpTo(page.getLastForgottenProducerId());
    }

    /** Restores from a committed batch what a damaged file knew of it. */
    public void restore(RecordBatch batch, ProducerFile damaged, long highWatermark) {
        if (ProducerHistory.records(batch) && ProducerReader.mayHold(damaged, batch.producerId())) {
            add(
                    batch.producerId(),
                    List.of(ProducerHistory.entryFor(batch, damaged.getWrittenMillis())),
                    highWatermark);
        }
    }

    /** Notes that a damaged file's batches below an offset cannot be restored from the log. */
    public void lose(ProducerFile damaged, long endOffset) {
        lose(ProducerLoss.of(damaged, endOffset));
    }

    /** Lets the producers that may have lost batches go on without them, as far as that repeats none. */
    public void acceptLoss() {
        if (lost != null) {
            lost = lost.toBuilder().setAccepted(true).build();
            forgetUpTo(lost.getLastId());
        }
    }

    /** Another replica has given back all that was lost. */
    public void onRestored() {
        lost = null;
    }

    public void remove(ProducerFile file) {
        files = files.stream()
                .filter(other -> other.getNumber() != file.getNumber())
                .toList();
    }

    /**
     * Forgets those that have written nothing after a time. One that shares a file with a later writer stays longer.
     */
    public void expire(long sinceMillis, LongPredicate hasOpenTransaction) {
        expiredMillis = sinceMillis;
        if (isSpilling()) {
            return;
        }
        // The older pieces of a history go first. Left behind, they would be mistaken for the whole history.
        while (!files.isEmpty() && files.get(0).getWrittenMillis() <= sinceMillis) {
            forgetUpTo(files.get(0).getLastId());
            remove(files.get(0));
        }
        if (lost != null && lost.getWrittenMillis() <= sinceMillis) {
            forgetUpTo(lost.getLastId());
            lost = null;
        }
        for (Iterator<Map.Entry<Long, Entry>> next = entries.entrySet().iterator(); next.hasNext(); ) {
            Map.Entry<Long, Entry> producer = next.next();
            long id = producer.getKey();
            List<ProducerBatch> history = producer.getValue().history;
            if (!history.isEmpty() && ProducerHistory.last(history).getWrittenMillis() > sinceMillis) {
                return;
            }
            if (producer.getValue().pins == 0 && !hasOpenTransaction.test(id) && !mayBeFiled(id)) {
                forgetUpTo(history.isEmpty() ? 0 : id);
                batchCount -= history.size();
                next.remove();
            }
        }
    }

    /** Only producers that exist by now can have been forgotten. */
    public void fillUnknownTimes(long nowMillis) {
        if (lastForgotten == ANY) {
            lastForgotten = ProducerIdLayout.lastAt(nowMillis);
        }
    }

    /** Changes the times from which producers expire. */
    public void retime(LongUnaryOperator change) {
        for (Entry entry : entries.values()) {
            entry.history.replaceAll(batch -> {
                long millis = change.applyAsLong(batch.getWrittenMillis());
                return millis == batch.getWrittenMillis()
                        ? batch
                        : batch.toBuilder().setWrittenMillis(millis).build();
            });
        }
        files = files.stream().map(file -> retimed(file, change)).toList();
        if (lost != null) {
            lost = lost.toBuilder()
                    .setWrittenMillis(change.applyAsLong(lost.getWrittenMillis()))
                    .build();
        }
        missedRetiming = missedRetiming == null ? null : missedRetiming.andThen(change);
    }

    public boolean isSpilling() {
        return missedRetiming != null;
    }

    /**
     * Picks the least recently used three quarters, as far as they are committed. Those that were only read leave at
     * once, so that lookups cost no disk space. The rest stay in memory until {@link #onSpilled}.
     */
    public Optional<ProducerSpill> startSpill(long fileNumber, long highWatermark, Predicate<ProducerFile> mayMerge) {
        Invariant.check(!isSpilling(), "a log spills its producers twice at once");
        List<Map.Entry<Long, Entry>> quietest = entries.entrySet().stream()
                .filter(entry -> entry.getValue().pins == 0 && isCommitted(entry.getValue().history, highWatermark))
                .limit(entries.size() - entries.size() / 4)
                .toList();
        List<Stored.Producer> leaving = new ArrayList<>();
        for (Map.Entry<Long, Entry> producer : quietest) {
            Entry entry = producer.getValue();
            if (entry.dirty && !entry.history.isEmpty()) {
                leaving.add(toStored(producer.getKey(), entry));
            } else {
                evict(producer.getKey(), entry);
            }
        }
        if (leaving.isEmpty()) {
            return Optional.empty();
        }
        missedRetiming = LongUnaryOperator.identity();
        long heapBytes = leaving.stream()
                .mapToLong(producer -> ENTRY_HEAP_BYTES + (long) producer.getBatchesCount() * BATCH_HEAP_BYTES)
                .sum();
        return Optional.of(new ProducerSpill(fileNumber, leaving, heapBytes, files, mayMerge, expiredMillis));
    }

    public void onSpilled(ProducerSpill spill, ProducerSpill.Outcome outcome) {
        LongUnaryOperator missed = Objects.requireNonNull(missedRetiming);
        missedRetiming = null;
        outcome.merged().forEach(this::remove);
        files = Stream.concat(files.stream(), outcome.file().stream().map(file -> retimed(file, missed)))
                .toList();
        forgetUpTo(outcome.lastForgottenId());
        for (Stored.Producer filed : spill.producers()) {
            Entry entry = entries.get(filed.getId());
            if (entry != null && entry.pins == 0 && entry.history.equals(filed.getBatchesList())) {
                evict(filed.getId(), entry);
            }
        }
    }

    private void lose(LostProducers more) {
        lost = lost == null ? more : ProducerLoss.union(lost, more);
    }

    private void evict(long id, Entry entry) {
        batchCount -= entry.history.size();
        entries.remove(id);
    }

    private void add(long id, List<ProducerBatch> piece, long highWatermark) {
        Entry entry = change(id);
        setHistory(entry, ProducerHistory.merge(entry.history, piece, highWatermark));
    }

    private Entry change(long id) {
        Entry entry = use(id);
        entry.dirty = true;
        return entry;
    }

    private Entry use(long id) {
        Entry entry = entries.remove(id);
        if (entry == null) {
            entry = new Entry(new ArrayList<>(), !mayBeFiled(id));
        }
        entries.put(id, entry);
        return entry;
    }

    private void setHistory(Entry entry, List<ProducerBatch> history) {
        batchCount += history.size() - entry.history.size();
        entry.history = history;
    }

    private List<ProducerBatch> historyOf(long id) {
        Entry entry = entries.get(id);
        return entry == null ? List.of() : entry.history;
    }

    private boolean mayBeFiled(long id) {
        return ProducerReader.mayHold(files, id);
    }

    private void forgetUpTo(long id) {
        lastForgotten = Math.max(lastForgotten, id);
    }

    private static boolean isCommitted(List<ProducerBatch> history, long highWatermark) {
        return history.isEmpty() || ProducerHistory.last(history).getEndOffset() <= highWatermark;
    }

    private static ProducerFile retimed(ProducerFile file, LongUnaryOperator change) {
        long millis = change.applyAsLong(file.getWrittenMillis());
        return millis == file.getWrittenMillis()
                ? file
                : file.toBuilder().setWrittenMillis(millis).setRedated(true).build();
    }

    private static Stored.Producer toStored(long id, Entry entry) {
        return Stored.Producer.newBuilder()
                .setId(id)
                .addAllBatches(entry.history)
                .build();
    }
}
