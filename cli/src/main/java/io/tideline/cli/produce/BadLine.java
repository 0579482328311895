package io.tideline.cli.produce;

/** A line of the input is not a valid record. The message says why, and the caller adds the line's number. */
final class BadLine extends Exception {
    private static final long serialVersionUID = 1L;

    BadLine(String message) {
        super(message, null, false, false);
    }
}
