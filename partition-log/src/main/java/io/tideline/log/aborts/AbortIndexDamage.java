package io.tideline.log.aborts;

import io.tideline.log.disk.DamageException;
import java.io.IOException;
import java.nio.file.Path;

/** A file of the abort index is missing or damaged, and has to be rebuilt from the log. */
public final class AbortIndexDamage extends DamageException {
    private static final long serialVersionUID = 1L;

    private final long baseOffset;

    AbortIndexDamage(Path file, long baseOffset, IOException cause) {
        super(file, "cannot be used", cause);
        this.baseOffset = baseOffset;
    }

    /** The base offset of the damaged file. */
    public long baseOffset() {
        return baseOffset;
    }
}
