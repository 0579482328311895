package io.tideline.log.disk;

import java.io.IOException;
import java.nio.file.Path;

/** A file does not hold what was durably written to it. */
public class DamageException extends IOException {
    private static final long serialVersionUID = 1L;

    public DamageException(Path file, String what) {
        super(file + " " + what);
    }

    public DamageException(Path file, String what, Throwable cause) {
        super(file + " " + what, cause);
    }
}
