package io.tideline.cli.admin;

import io.tideline.protocol.ErrorCode;
import org.jspecify.annotations.Nullable;

/** The cluster refused a command or could not be reached. The message is shown without a stack trace. */
public final class CommandFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public CommandFailure(String message) {
        super(message);
    }

    public CommandFailure(String message, Throwable cause) {
        super(message, cause);
    }

    /** Throws if a response carries an error. */
    public static void check(short errorCode, @Nullable String errorMessage) {
        if (errorCode != ErrorCode.NONE.code()) {
            throw new CommandFailure(
                    errorMessage != null ? errorMessage : "The cluster refused: " + ErrorCode.of(errorCode) + ".");
        }
    }
}
