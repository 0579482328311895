package io.tideline.certificates;

/** A PEM file cannot be used. The message names the file, says why and what to do, and quotes none of it. */
public final class PemException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The kind of fault, for a caller that reports it in words of its own. */
    public enum Problem {
        UNREADABLE,
        NOT_PEM,
        DAMAGED,
        NO_CERTIFICATE,
        NO_KEY,
        PASSWORD_NEEDED,
        WRONG_PASSWORD,
        UNSUPPORTED_KEY,
        /** It is well formed, but has expired, does not match its key, or is for another purpose. */
        UNSUITABLE
    }

    private final Problem problem;

    PemException(String origin, Problem problem, String reasonAndFix) {
        super("Cannot use %s for TLS: %s.".formatted(origin, reasonAndFix));
        this.problem = problem;
    }

    public Problem problem() {
        return problem;
    }
}
