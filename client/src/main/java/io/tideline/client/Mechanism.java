package io.tideline.client;

/** A way to log in with a name and a password. {@link #toString} gives its name in SASL. */
public enum Mechanism {
    /** The password never leaves the client, and the node has to prove that it knows the user. */
    SCRAM_SHA_256,
    /** The same with a longer hash. */
    SCRAM_SHA_512,
    /**
     * Sends the password itself, so without TLS it goes only to loopback.
     *
     * @see TidelineBuilder#allowUnauthenticatedNetworkAccess
     */
    PLAIN;

    @Override
    public String toString() {
        return name().replace('_', '-');
    }
}
