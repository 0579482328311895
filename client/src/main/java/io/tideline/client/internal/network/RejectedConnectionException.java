package io.tideline.client.internal.network;

import io.tideline.client.AuthenticationException;
import io.tideline.client.TidelineException;
import io.tideline.protocol.Endpoint;

/**
 * TLS or the login has failed in a way that a retry cannot mend. It keeps the reason and the remedy apart, for a
 * diagnosis. Users get it as an {@link AuthenticationException}.
 */
final class RejectedConnectionException extends TidelineException {
    private static final long serialVersionUID = 1L;

    private final String reason;
    private final String remedy;

    /** {@code reason} is a clause about the node, and {@code remedy} a sentence. */
    RejectedConnectionException(Endpoint address, String reason, String remedy) {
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

    AuthenticationException toPublic() {
        return new AuthenticationException(String.valueOf(getMessage()));
    }
}
