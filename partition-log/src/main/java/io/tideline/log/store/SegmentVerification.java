package io.tideline.log.store;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.tideline.log.segment.BatchPosition;
import io.tideline.log.segment.ScanProgress;
import io.tideline.log.segment.Segment;
import io.tideline.log.segment.SegmentReader;
import io.tideline.protocol.record.RecordBatch;
import java.nio.ByteBuffer;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A walk through one segment that verifies every batch, and can repair bad ones: in place where all replicas have the
 * same bytes, and otherwise by a {@link SegmentRebuilder}. Owned by the event loop.
 */
public final class SegmentVerification {
    private static final int STEP_BYTES = 1 << 20;

    public enum Finding {
        GOOD_SO_FAR,
        /** Every batch is good, or the segment is no longer part of the log. */
        DONE,
        /** The batch at {@link #offset} is bad. */
        DAMAGED,
        /** The file could not be read, for a reason that may be temporary. */
        NO_VERDICT
    }

    private final ReplicaLog log;
    private final long baseOffset;
    private final OptionalLong suspectOffset;
    private BatchPosition position;
    private int revision;
    private boolean startOver;
    private boolean needsRebuild;
    private @Nullable SegmentRebuilder rebuilder;

    /** A suspect segment also has its index written afresh. */
    SegmentVerification(ReplicaLog log, long baseOffset, OptionalLong suspectOffset) {
        this.log = log;
        this.baseOffset = baseOffset;
        this.suspectOffset = suspectOffset;
        this.position = BatchPosition.startOf(Segment.emptyAt(baseOffset));
        this.revision = log.revision();
    }

    public ReplicaLog log() {
        return log;
    }

    public long baseOffset() {
        return baseOffset;
    }

    /** Every batch before this offset has been found good. */
    public long offset() {
        return rebuilder == null ? position.offset() : rebuilder.offset();
    }

    public boolean isThinned() {
        return log.segmentAt(baseOffset).filter(Segment::thinned).isPresent();
    }

    /** Merges in a later report of damage in the same segment, which may concern a part that this walk has passed. */
    public void absorb(SegmentVerification later) {
        // A rebuilder has verified all that it has copied.
        startOver |= rebuilder == null && later.suspectOffset.orElse(Long.MAX_VALUE) < position.offset();
    }

    /** Verifies about a megabyte more. */
    public void step(Consumer<Finding> then) {
        if (rebuilder != null && !rebuilder.isCurrent()) {
            rebuilder.abandon();
            rebuilder = null;
            startOver = true;
        }
        Segment segment =
                log.store().isStopping() ? null : log.onDisk(baseOffset).orElse(null);
        if (segment == null) {
            later(() -> then.accept(Finding.DONE));
            return;
        }
        if (isOutdated()) {
            position = BatchPosition.startOf(segment);
            revision = log.revision();
            startOver = false;
            needsRebuild = false;
        }
        if (needsRebuild) {
            rebuild(then);
            return;
        }
        SegmentReader reader = log.reader();
        BatchPosition from = position;
        log.ioThread()
                .worker
                .attempt(
                        () -> reader.scan(segment, from, STEP_BYTES, suspectOffset.isPresent()),
                        scan -> then.accept(findingOf(scan, segment)),
                        failure -> then.accept(Finding.NO_VERDICT));
    }

    /**
     * Writes another replica's batches over those from {@link #offset} on. The bytes remain the caller's.
     *
     * @return false, and never calls back, if they are not the batches that belong there
     */
    public boolean repair(ByteBuf copy, Runnable then) {
        if (rebuilder != null) {
            return rebuilder.isCurrent() && rebuilder.add(copy, then);
        }
        Segment segment = isOutdated() ? null : log.onDisk(baseOffset).orElse(null);
        if (segment == null || copy.readableBytes() < RecordBatch.HEADER_BYTES) {
            return false;
        }
        int length = log.reader().matchingBytes(segment, position, copy);
        if (length > 0) {
            log.repair(
                    position.before(), ByteBuffer.wrap(ByteBufUtil.getBytes(copy, copy.readerIndex(), length)), then);
        } else if (RecordBatch.at(copy, copy.readerIndex()).isThinned()) {
            needsRebuild = true;
            later(then);
        }
        return length > 0 || needsRebuild;
    }

    private void rebuild(Consumer<Finding> then) {
        Segment whole = log.segmentAt(baseOffset).orElseThrow();
        if (whole.endOffset() > log.checkpointedEnd()) {
            if (whole.equals(log.state().lastSegment())) {
                log.roll();
            }
            log.store().checkpoint(() -> then.accept(Finding.GOOD_SO_FAR));
            return;
        }
        if (rebuilder == null) {
            rebuilder = new SegmentRebuilder(log, whole);
        }
        rebuilder.step(then);
    }

    private void later(Runnable task) {
        log.ioThread().worker.require(() -> {}, task);
    }

    private Finding findingOf(ScanProgress scan, Segment segment) {
        if (isOutdated()) {
            return Finding.GOOD_SO_FAR;
        }
        position = scan.reached();
        if (scan.damaged()) {
            needsRebuild = suspectOffset.isPresent()
                    && (segment.thinned() || position.offset() < log.state().startOffset());
            return needsRebuild ? Finding.GOOD_SO_FAR : Finding.DAMAGED;
        }
        return position.offset() >= segment.endOffset() ? Finding.DONE : Finding.GOOD_SO_FAR;
    }

    private boolean isOutdated() {
        return startOver
                || revision != log.revision()
                || log.onDisk(baseOffset).filter(position.before()::isSameFile).isEmpty();
    }
}
