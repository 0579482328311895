package io.tideline.cli.shell;

/** A command cannot go on. The message is shown without a stack trace. */
public final class CommandFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int status;

    /** {@code status} is one of {@link Exit}'s. */
    public CommandFailure(int status, String message) {
        super(message);
        this.status = status;
    }

    public static void requireUsage(boolean holds, String otherwise) {
        if (!holds) {
            throw new CommandFailure(Exit.USAGE, otherwise);
        }
    }

    public int status() {
        return status;
    }
}
