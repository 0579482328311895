package io.tideline.client;

import io.tideline.protocol.Endpoint;

/**
 * The client and a node did not accept each other: a wrong password, a certificate that one of them rejects, or TLS or a
 * login on one side alone. Nothing of the request has been sent, and trying again is of no use until something is mended.
 */
public final class AuthenticationException extends TidelineException {
    private static final long serialVersionUID = 1L;

    private final String reason;
    private final String remedy;

    /** {@code reason} is a clause about the node, and {@code remedy} a sentence. */
    AuthenticationException(Endpoint address, String reason, String remedy) {
        super("Cannot use the node at %s: %s. %s".formatted(address, reason, remedy));
        this.reason = reason;
        this.remedy = remedy;
    }

    String reason() {
        return reason;
    }

    String remedy() {
        return remedy;
    }

    @Override
    boolean isLockout() {
        return true;
    }
}
