package io.tideline.log.store;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.log.segment.Segment;
import io.tideline.log.segment.SegmentDamage;
import io.tideline.log.segment.SegmentDraft;
import io.tideline.log.segment.SegmentReader;
import io.tideline.log.store.SegmentVerification.Finding;
import io.tideline.protocol.record.BatchRewriter;
import io.tideline.protocol.record.RecordBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongToIntFunction;

/**
 * Repairs a segment by writing it anew, from its own batches where they are good and from other replicas' where not.
 * Replicas compact at their own pace, so another replica's batches may differ in size from the damaged ones. Records
 * below the log's start are left out, as no other replica need have them. Owned by the event loop.
 */
final class SegmentRebuilder {
    private static final int STEP_BYTES = 1 << 20;

    private final ReplicaLog log;
    private final Segment segment;
    private final SegmentRewrite rewrite;
    private final LongToIntFunction epochAt;
    private final long firstOffset;
    private long offset;
    private boolean over;

    SegmentRebuilder(ReplicaLog log, Segment segment) {
        this.log = log;
        this.segment = segment;
        this.rewrite = new SegmentRewrite(log, log.ioThread(), List.of(segment));
        this.epochAt = log.state().epochs();
        this.firstOffset = Math.max(segment.baseOffset(), log.state().startOffset());
        this.offset = firstOffset;
    }

    /** Everything before this has been copied. */
    long offset() {
        return offset;
    }

    boolean isCurrent() {
        return !over && rewrite.isCurrent() && offset >= log.state().startOffset();
    }

    void abandon() {
        rewrite.abandon();
    }

    /** Copies about a megabyte more of the segment's own batches, or swaps the result in. */
    void step(Consumer<Finding> then) {
        Consumer<IOException> giveUp = failure -> {
            over = true;
            then.accept(Finding.NO_VERDICT);
        };
        if (offset == segment.endOffset()) {
            rewrite.install(
                    true,
                    swapped -> {
                        over = true;
                        then.accept(swapped ? Finding.DONE : Finding.GOOD_SO_FAR);
                    },
                    giveUp);
            return;
        }
        SegmentReader reader = log.reader();
        long from = offset;
        rewrite.work(
                draft -> copyOwn(reader, from, draft),
                reached -> {
                    offset = reached;
                    then.accept(reached > from ? Finding.GOOD_SO_FAR : Finding.DAMAGED);
                },
                giveUp);
    }

    /** Returns false, and never calls back, if another replica's batches do not go on from {@link #offset}. */
    boolean add(ByteBuf copy, Runnable then) {
        long from = offset;
        List<RecordBatch> batches = fitting(Unpooled.wrappedBuffer(ByteBufUtil.getBytes(copy)), from);
        if (!batches.isEmpty()) {
            rewrite.work(
                    draft -> addAll(batches, from, draft),
                    reached -> {
                        offset = reached;
                        then.run();
                    },
                    failure -> {
                        over = true;
                        then.run();
                    });
        }
        return !batches.isEmpty();
    }

    private long copyOwn(SegmentReader reader, long from, SegmentDraft draft) throws IOException {
        Records records;
        try {
            records = reader.read(segment, new ReadRange(from, segment.endOffset(), STEP_BYTES, true));
        } catch (SegmentDamage damage) {
            return from;
        }
        try {
            return addAll(fitting(records.bytes(), from), from, draft);
        } finally {
            records.bytes().release();
        }
    }

    private static long addAll(List<RecordBatch> batches, long from, SegmentDraft draft) throws IOException {
        long reached = from;
        for (RecordBatch batch : batches) {
            draft.add(batch);
            reached = batch.endOffset();
        }
        return reached;
    }

    /** The first of the batches, as far as they are good and are this log's, with gaps cut to size. */
    private List<RecordBatch> fitting(ByteBuf bytes, long from) {
        List<RecordBatch> fitting = new ArrayList<>();
        long next = from;
        for (RecordBatch batch : RecordBatch.split(bytes)) {
            long end = Math.min(batch.endOffset(), segment.endOffset());
            // The log's start may lie inside a batch. Otherwise only a gap reaches across a batch of another replica.
            boolean startsHere = batch.baseOffset() == next
                    || (batch.baseOffset() < next
                            && (batch.isGap() || (next == firstOffset && batch.baseOffset() >= segment.baseOffset())));
            if (end <= next
                    || !startsHere
                    || (end < batch.endOffset() && !batch.isGap())
                    || !batch.hasCurrentFormat()
                    || !batch.checksumMatches()
                    || batch.leaderEpoch() != epochAt.applyAsInt(next)
                    || batch.leaderEpoch() != epochAt.applyAsInt(end - 1)) {
                break;
            }
            fitting.add(batch.isGap() ? BatchRewriter.gap(next, end, batch.leaderEpoch()) : batch);
            next = end;
        }
        return fitting;
    }
}
