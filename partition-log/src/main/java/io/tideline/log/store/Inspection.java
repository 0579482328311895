package io.tideline.log.store;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.tideline.log.segment.Place;
import io.tideline.log.segment.Scan;
import io.tideline.log.segment.Segment;
import io.tideline.log.segment.SegmentReader;
import java.nio.ByteBuffer;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** A walk through one segment that verifies every batch, and can put good ones in place of bad. Owned by the event loop. */
public final class Inspection {
    private static final int STEP_BYTES = 1 << 20;

    public enum Finding {
        GOOD_SO_FAR,
        /** Every batch is good, or the segment is no longer part of the log. */
        DONE,
        /** The batch at {@link #offset} is bad. */
        DAMAGED,
        /** The file could not be looked at, for a cause that may pass. */
        NO_VERDICT
    }

    private final ReplicaLog log;
    private final long baseOffset;
    private final OptionalLong suspectOffset;
    private Place place;
    private int truncations;
    private boolean startOver;

    /** A suspect segment also has its index written afresh. */
    Inspection(ReplicaLog log, long baseOffset, OptionalLong suspectOffset) {
        this.log = log;
        this.baseOffset = baseOffset;
        this.suspectOffset = suspectOffset;
        this.place = Place.startOf(baseOffset);
        this.truncations = log.truncations();
    }

    public ReplicaLog log() {
        return log;
    }

    public long baseOffset() {
        return baseOffset;
    }

    /** Every batch before this offset has been found good. */
    public long offset() {
        return place.offset();
    }

    /** Takes over a later suspicion of the same segment, which may be of a part that this walk has passed. */
    public void absorb(Inspection later) {
        startOver |= later.suspectOffset.orElse(Long.MAX_VALUE) < place.offset();
    }

    /** Verifies about a megabyte more. */
    public void step(Consumer<Finding> then) {
        if (isOutdated()) {
            place = Place.startOf(baseOffset);
            truncations = log.truncations();
            startOver = false;
        }
        Segment segment = log.onDisk(baseOffset).orElse(null);
        if (segment == null) {
            log.lane().worker.attempt(() -> Finding.DONE, then, failure -> {});
            return;
        }
        SegmentReader reader = log.reader();
        Place from = place;
        log.lane()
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
    public boolean mend(ByteBuf copy, Runnable then) {
        Segment segment = isOutdated() ? null : log.onDisk(baseOffset).orElse(null);
        int length = segment == null ? 0 : log.reader().matchingBytes(segment, place, copy);
        if (length > 0) {
            log.mend(place.before(), ByteBuffer.wrap(ByteBufUtil.getBytes(copy, copy.readerIndex(), length)), then);
        }
        return length > 0;
    }

    private Finding findingOf(Scan scan, Segment segment) {
        if (isOutdated()) {
            return Finding.GOOD_SO_FAR;
        }
        place = scan.reached();
        if (scan.damaged()) {
            return Finding.DAMAGED;
        }
        return place.before().sizeBytes() == segment.sizeBytes() ? Finding.DONE : Finding.GOOD_SO_FAR;
    }

    private boolean isOutdated() {
        return startOver || truncations != log.truncations();
    }
}
