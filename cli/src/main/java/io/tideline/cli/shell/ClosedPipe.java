package io.tideline.cli.shell;

import java.io.IOException;

/** Whoever read standard output has had enough, which is no failure. */
public final class ClosedPipe extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ClosedPipe(IOException cause) {
        super(cause);
    }
}
