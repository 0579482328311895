package io.tideline.broker.startup;

/** The node has been removed from its cluster, so starting it again is of no use. */
public final class DecommissionedException extends StartupException {
    private static final long serialVersionUID = 1L;

    public DecommissionedException(String sentence) {
        super(sentence);
    }
}
