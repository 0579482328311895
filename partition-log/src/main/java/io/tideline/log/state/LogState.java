package io.tideline.log.state;

import io.tideline.log.aborts.AbortHistory;
import io.tideline.log.format.Stored;
import io.tideline.log.producers.ActiveProducer;
import io.tideline.log.producers.Producers;
import io.tideline.log.producers.SequenceCheck;
import io.tideline.log.segment.PlacedBatch;
import io.tideline.log.segment.Segment;
import io.tideline.log.segment.Truncation;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.record.RecordBatch;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.LongToIntFunction;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/** One log's offsets, segments, epochs and producers. The same methods change it live and in a journal's replay. */
public final class LogState implements LogView {
    private final NavigableMap<Long, Segment> segments = new TreeMap<>();
    private EpochHistory epochs = new EpochHistory(List.of());
    private Producers producers = new Producers(Stored.Log.getDefaultInstance());
    private OpenTransactions transactions = new OpenTransactions(Stored.Log.getDefaultInstance());
    private CompactionState cleaned = new CompactionState(0, List.of());
    private long startOffset;
    private long endOffset;
    private long highWatermark;
    private long purgeFloor;
    private boolean mayLackTimes;

    /** The default instance of {@code stored} is an empty log. */
    public LogState(Stored.Log stored) {
        reset(stored);
    }

    public static Segment fromStored(Stored.Segment stored, long endOffset) {
        return new Segment(
                stored.getBaseOffset(),
                endOffset,
                stored.getGeneration(),
                stored.getSizeBytes(),
                stored.getMaxTimestamp(),
                stored.getThinned(),
                stored.getOpenedMillis(),
                stored.getWrittenMillis());
    }

    public static Stored.Segment toStored(Segment segment) {
        return Stored.Segment.newBuilder()
                .setBaseOffset(segment.baseOffset())
                .setGeneration(segment.generation())
                .setSizeBytes(segment.sizeBytes())
                .setMaxTimestamp(segment.maxTimestamp())
                .setThinned(segment.thinned())
                .setOpenedMillis(segment.openedMillis())
                .setWrittenMillis(segment.writtenMillis())
                .build();
    }

    /** For a checkpoint, which must first have {@link #takeUnfiledAborts} written. */
    public Stored.Log toStored() {
        Invariant.check(
                startOffset <= highWatermark && highWatermark <= endOffset,
                "a checkpoint would have a log's start, high watermark and end out of order");
        Stored.Log.Builder stored = Stored.Log.newBuilder()
                .setStartOffset(startOffset)
                .setEndOffset(endOffset)
                .setPurgeFloor(purgeFloor)
                .setCleaned(cleaned.toStored())
                .setHighWatermark(highWatermark)
                .addAllEpochs(epochs.toStored())
                .addAllTransactions(transactions.toStored())
                .addAllAbortFiles(aborts().storedFiles());
        producers.storeIn(stored);
        segments.values().forEach(segment -> stored.addSegments(toStored(segment)));
        return stored.build();
    }

    /** Replaces the whole state. */
    public void reset(Stored.Log stored) {
        mayLackTimes = stored.getEndOffset() > 0;
        segments.clear();
        long end = stored.getEndOffset();
        for (int i = stored.getSegmentsCount() - 1; i >= 0; i--) {
            put(fromStored(stored.getSegments(i), end));
            end = stored.getSegments(i).getBaseOffset();
        }
        epochs = new EpochHistory(stored.getEpochsList());
        producers = new Producers(stored);
        transactions = new OpenTransactions(stored);
        cleaned = CompactionState.fromStored(stored.getCleaned());
        startOffset = stored.getStartOffset();
        endOffset = stored.getEndOffset();
        highWatermark = stored.getHighWatermark();
        purgeFloor = stored.getPurgeFloor();
    }

    public PlacedBatch append(RecordBatch batch, boolean startsSegment, long nowMillis) {
        Invariant.check(batch.baseOffset() == endOffset, "a batch does not begin at the log's end");
        Invariant.check(batch.endOffset() > endOffset, "a batch covers no offset");
        Segment before = startsSegment ? Segment.emptyAt(endOffset) : lastSegment();
        PlacedBatch placed = new PlacedBatch(
                before.writtenBetween(
                        before.sizeBytes() == 0 ? nowMillis : before.openedMillis(),
                        Math.max(before.writtenMillis(), nowMillis)),
                batch);
        put(placed.after());
        mayLackTimes |= nowMillis == Segment.UNKNOWN_TIME;
        epochs.append(batch.leaderEpoch(), endOffset);
        producers.append(batch, highWatermark, nowMillis);
        transactions.append(batch);
        endOffset = batch.endOffset();
        return placed;
    }

    public void truncate(Truncation truncation) {
        Invariant.check(truncation.endOffset() >= highWatermark, "a truncation reaches below the high watermark");
        Invariant.check(truncation.endOffset() <= endOffset, "a truncation would lengthen the log");
        endOffset = truncation.endOffset();
        // The truncation was planned from the files, which know nothing of a later change of times.
        Segment timed = segments.getOrDefault(truncation.kept().baseOffset(), truncation.kept());
        segments.tailMap(truncation.kept().baseOffset(), true).clear();
        if (!segments.isEmpty()) {
            put(lastSegment().endingAt(truncation.kept().baseOffset()));
        }
        put(truncation.kept().writtenBetween(timed.openedMillis(), timed.writtenMillis()));
        epochs.truncate(endOffset);
        producers.truncate(endOffset);
        transactions.truncate(endOffset);
    }

    /** Closes the last segment, which must have a batch. */
    public void roll() {
        put(Segment.emptyAt(endOffset));
    }

    /** Returns the segments that have left the log. Only what is committed is ever deleted. */
    public List<Segment> advanceLogStartOffset(long start, long floor) {
        Invariant.check(start >= startOffset && floor >= purgeFloor, "a log's start or purge floor would fall");
        advanceHighWatermark(start);
        startOffset = start;
        purgeFloor = floor;
        List<Segment> dropped = new ArrayList<>();
        while (!segments.isEmpty() && segments.firstEntry().getValue().endOffset() <= start) {
            dropped.add(segments.pollFirstEntry().getValue());
        }
        forgetCleanedTransactions();
        return dropped;
    }

    /**
     * Returns the segments that have left the log. A dirty replacement, which has another replica's batches, may bring
     * back what had been compacted away.
     */
    public List<Segment> swap(long fromOffset, Segment replacement, boolean dirty) {
        Map<Long, Segment> covered = segments.subMap(fromOffset, replacement.endOffset());
        List<Segment> dropped = List.copyOf(covered.values());
        Invariant.check(
                replacement.baseOffset() >= fromOffset && replacement.baseOffset() <= Math.max(fromOffset, startOffset),
                "a rewritten segment begins elsewhere than the records that it replaces");
        Invariant.check(
                !dropped.isEmpty() && dropped.get(dropped.size() - 1).endOffset() == replacement.endOffset(),
                "a rewritten segment ends elsewhere than those that it replaces");
        covered.clear();
        put(replacement);
        mayLackTimes |= replacement.writtenMillis() == Segment.UNKNOWN_TIME;
        if (dirty) {
            cleaned = new CompactionState(Math.min(cleaned.offset(), fromOffset), cleaned.tombstones());
        }
        // The replacement may leave out what lies below the start.
        forgetCleanedTransactions();
        return dropped;
    }

    /** Gives the current time to whatever was stored without one, and returns whether there may have been any. */
    public boolean fillUnknownTimes(long nowMillis) {
        if (!mayLackTimes) {
            return false;
        }
        mayLackTimes = false;
        producers.fillUnknownTimes(nowMillis);
        retime(millis -> millis == 0 || millis == Segment.UNKNOWN_TIME ? nowMillis : millis);
        return true;
    }

    /** Changes the times from which segments, tombstones and producers age. */
    public void retime(LongUnaryOperator change) {
        producers.retime(change);
        segments.replaceAll((base, segment) -> segment.sizeBytes() == 0
                ? segment
                : segment.writtenBetween(
                        change.applyAsLong(segment.openedMillis()), change.applyAsLong(segment.writtenMillis())));
        cleaned = new CompactionState(
                cleaned.offset(),
                cleaned.tombstones().stream()
                        .map(group -> new CompactionState.Tombstones(
                                group.endOffset(), change.applyAsLong(group.sinceMillis())))
                        .toList());
    }

    /** Not to be kept, because a reset replaces it. */
    public Producers producers() {
        return producers;
    }

    /** Adds the next page of producers that was copied from the leader. */
    public void addProducers(Stored.ProducerPage page) {
        producers.add(page, highWatermark);
        mayLackTimes = true;
    }

    /** Adds a page of the producers that this log had lost. */
    public void restoreProducers(Stored.ProducerPage page) {
        producers.restore(page, highWatermark);
        mayLackTimes = true;
    }

    public void setCleaned(CompactionState next) {
        mayLackTimes |= next.tombstones().stream().anyMatch(group -> group.sinceMillis() == Segment.UNKNOWN_TIME);
        advanceHighWatermark(next.offset());
        cleaned = next;
        forgetCleanedTransactions();
    }

    public void advanceHighWatermark(long offset) {
        Invariant.check(offset <= endOffset, "the high watermark would pass the log's end");
        highWatermark = Math.max(highWatermark, offset);
        transactions.onCommitted(highWatermark);
    }

    @Override
    public Segment lastSegment() {
        Map.Entry<Long, Segment> last = segments.lastEntry();
        return last == null ? Segment.emptyAt(endOffset) : last.getValue();
    }

    public Segment segmentHolding(long offset) {
        return Objects.requireNonNull(segments.floorEntry(offset)).getValue();
    }

    @Override
    public LongToIntFunction epochs() {
        return epochs.frozen();
    }

    @Override
    public Collection<Segment> segmentsBelow(long endExclusive) {
        return Collections.unmodifiableCollection(
                segments.headMap(endExclusive, false).values());
    }

    @Override
    public long startOffset() {
        return startOffset;
    }

    @Override
    public long firstStoredOffset() {
        return segments.isEmpty() ? endOffset : segments.firstKey();
    }

    @Override
    public OptionalLong writtenMillisAt(long offset) {
        Map.Entry<Long, Segment> holder = segments.floorEntry(offset);
        return holder == null
                ? OptionalLong.empty()
                : OptionalLong.of(holder.getValue().writtenMillis());
    }

    @Override
    public CompactionState cleaned() {
        return cleaned;
    }

    @Override
    public LogBounds bounds() {
        return new LogBounds(startOffset, cleaned.offset(), purgeFloor);
    }

    @Override
    public Stored.Log emptiedAt(long offset) {
        EpochHistory past = new EpochHistory(epochs.toStored());
        past.truncate(offset);
        Stored.Log.Builder empty = Stored.Log.newBuilder()
                .setStartOffset(offset)
                .setEndOffset(offset)
                .setHighWatermark(offset)
                .setPurgeFloor(purgeFloor)
                .addAllEpochs(past.toStored());
        producers.storeBelow(offset, empty);
        return empty.build();
    }

    @Override
    public long endOffset() {
        return endOffset;
    }

    @Override
    public long highWatermark() {
        return highWatermark;
    }

    @Override
    public int lastEpoch() {
        return epochs.lastEpoch();
    }

    @Override
    public int epochAt(long offset) {
        return epochs().applyAsInt(offset);
    }

    @Override
    public EpochEnd endOf(int epoch) {
        return epochs.endOf(epoch, endOffset);
    }

    @Override
    public long lastStableOffset() {
        return Math.max(startOffset, transactions.lastStableOffset(highWatermark));
    }

    @Override
    public Optional<TransactionRange> openTransaction(long producerId) {
        return Optional.ofNullable(transactions.open().get(producerId));
    }

    @Override
    public Collection<TransactionRange> openTransactions() {
        return transactions.open().values();
    }

    public AbortHistory aborts() {
        return transactions.aborts();
    }

    public List<AbortHistory.Run> takeUnfiledAborts() {
        return aborts().takeUnfiled(offset -> segmentHolding(offset).baseOffset());
    }

    @Override
    public long markerSerial(long producerId) {
        return producers.markerSerial(producerId);
    }

    @Override
    public List<ActiveProducer> activeProducers() {
        Stream<ActiveProducer> openOnDisk = openTransactions().stream()
                .filter(open -> !producers.knows(open.producerId()))
                .map(open -> new ActiveProducer(open.producerId(), open.epoch(), -1, RecordBatch.NO_TIMESTAMP));
        return Stream.concat(openOnDisk, producers.inMemory().map(ActiveProducer::of))
                .toList();
    }

    @Override
    public boolean isProducerLoaded(long producerId) {
        return producers.isLoaded(producerId);
    }

    @Override
    public boolean lacksProducers() {
        return producers.isIncomplete();
    }

    @Override
    public Optional<Stored.LostProducers> lostProducers() {
        return producers.lost();
    }

    @Override
    public long lastForgottenProducerId() {
        return producers.lastForgotten();
    }

    @Override
    public boolean knowsProducer(long producerId) {
        return producers.knows(producerId);
    }

    @Override
    public SequenceCheck checkSequence(RecordBatch batch) {
        if (!batch.isTransactional() && transactions.isOpen(batch.producerId())) {
            return new SequenceCheck.Refused(new Refusal(
                    ErrorCode.INVALID_TXN_STATE,
                    "Producer %d has a transaction open, and the batch is not part of it."
                            .formatted(batch.producerId())));
        }
        return producers.check(batch);
    }

    private void forgetCleanedTransactions() {
        // Above the floor, a repaired segment may bring aborted records back from another replica.
        transactions.aborts().forgetBelow(Math.max(firstStoredOffset(), Math.min(purgeFloor, cleaned.offset())));
    }

    private void put(Segment segment) {
        segments.put(segment.baseOffset(), segment);
    }
}
