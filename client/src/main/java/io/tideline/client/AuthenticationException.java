package io.tideline.client;

/**
 * The client and a node did not accept each other: a wrong password, a certificate that one of them rejects, or TLS or a
 * login on one side alone. Nothing of the request has been sent, and trying again is of no use until something is mended.
 */
public final class AuthenticationException extends TidelineException {
    private static final long serialVersionUID = 1L;

    /** A failure with this message. */
    public AuthenticationException(String message) {
        super(message);
    }
}
