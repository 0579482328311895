package io.tideline.cli.shell;

import java.io.IOException;

/** The reader of standard output has closed the pipe, which is not a failure. */
public final class ClosedPipe extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ClosedPipe(IOException cause) {
        super(cause);
    }
}
