package io.tideline.log.segment;

import io.tideline.log.disk.DamageException;
import java.nio.file.Path;

/** A batch in a segment file is missing or is not the one that was written. */
public final class SegmentDamage extends DamageException {
    private static final long serialVersionUID = 1L;

    private final long baseOffset;
    private final long offset;

    SegmentDamage(Path file, long baseOffset, long offset) {
        super(file, "is damaged at offset " + offset);
        this.baseOffset = baseOffset;
        this.offset = offset;
    }

    /** The base offset of the damaged segment. */
    public long baseOffset() {
        return baseOffset;
    }

    /** Where reading failed, which a bad header before it may have put anywhere. */
    public long offset() {
        return offset;
    }
}
