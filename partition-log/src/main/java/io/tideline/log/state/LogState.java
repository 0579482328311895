package io.tideline.log.state;

import io.tideline.log.format.Stored;
import io.tideline.log.segment.Cut;
import io.tideline.log.segment.PlacedBatch;
import io.tideline.log.segment.Segment;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.record.RecordBatch;
import java.util.Collection;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.LongToIntFunction;

/** One log's offsets, segments, epochs and producers. The same two methods change it live and in a journal's replay. */
public final class LogState implements LogView {
    private final NavigableMap<Long, Segment> segments = new TreeMap<>();
    private final EpochHistory epochs;
    private final Producers producers;
    private long endOffset;
    private long highWatermark;

    /** The default instance of {@code stored} is an empty log. */
    public LogState(Stored.Log stored) {
        stored.getSegmentsList().forEach(segment -> put(fromStored(segment)));
        this.epochs = new EpochHistory(stored.getEpochsList());
        this.producers = new Producers(stored.getProducersList());
        this.endOffset = stored.getEndOffset();
        this.highWatermark = stored.getHighWatermark();
    }

    public static Segment fromStored(Stored.Segment stored) {
        return new Segment(stored.getBaseOffset(), stored.getSizeBytes(), stored.getMaxTimestamp());
    }

    public static Stored.Segment toStored(Segment segment) {
        return Stored.Segment.newBuilder()
                .setBaseOffset(segment.baseOffset())
                .setSizeBytes(segment.sizeBytes())
                .setMaxTimestamp(segment.maxTimestamp())
                .build();
    }

    public Stored.Log toStored() {
        Stored.Log.Builder stored = Stored.Log.newBuilder()
                .setEndOffset(endOffset)
                .setHighWatermark(highWatermark)
                .addAllEpochs(epochs.toStored())
                .addAllProducers(producers.toStored());
        segments.values().forEach(segment -> stored.addSegments(toStored(segment)));
        return stored.build();
    }

    public PlacedBatch append(RecordBatch batch, boolean startsSegment) {
        Invariant.check(batch.baseOffset() == endOffset, "a batch does not begin at the log's end");
        PlacedBatch placed = new PlacedBatch(startsSegment ? Segment.emptyAt(endOffset) : lastSegment(), batch);
        put(placed.after());
        epochs.append(batch.leaderEpoch(), endOffset);
        producers.append(batch, highWatermark);
        endOffset = batch.endOffset();
        return placed;
    }

    public void truncate(Cut cut) {
        Invariant.check(cut.endOffset() >= highWatermark, "a truncation reaches below the high watermark");
        endOffset = cut.endOffset();
        segments.tailMap(cut.kept().baseOffset(), false).clear();
        put(cut.kept());
        epochs.truncate(endOffset);
        producers.truncate(endOffset);
    }

    public void advanceHighWatermark(long offset) {
        highWatermark = Math.max(highWatermark, offset);
    }

    /** The segment that the next batch goes to unless it starts one. It has no file while it is empty. */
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

    /** The segments with records below {@code endExclusive}, oldest first. */
    public Collection<Segment> segmentsBelow(long endExclusive) {
        return segments.headMap(endExclusive, false).values();
    }

    @Override
    public long startOffset() {
        return segments.isEmpty() ? endOffset : segments.firstKey();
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
    public boolean knowsProducer(long producerId) {
        return producers.knows(producerId);
    }

    @Override
    public SequenceCheck checkSequence(RecordBatch batch) {
        return producers.check(batch);
    }

    private void put(Segment segment) {
        segments.put(segment.baseOffset(), segment);
    }
}
