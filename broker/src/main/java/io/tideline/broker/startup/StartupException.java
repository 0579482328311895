package io.tideline.broker.startup;

/** A reason the node cannot run that its operator can repair. The message is one sentence for each problem, a line each, shown without a stack trace. */
public sealed class StartupException extends RuntimeException permits DecommissionedException {
    private static final long serialVersionUID = 1L;

    public StartupException(String sentence) {
        super(sentence);
    }

    public StartupException(String sentence, Throwable cause) {
        super(sentence, cause);
    }
}
