package io.tideline.cli.produce;

/** A line of the input stands for no record. The message says why, and leaves the line's number to the caller. */
final class BadLine extends Exception {
    private static final long serialVersionUID = 1L;

    BadLine(String message) {
        super(message, null, false, false);
    }
}
