package io.tideline.client;

import io.tideline.protocol.Endpoint;

/** A request got no answer because its connection failed. */
final class ConnectionException extends TidelineException {
    private static final long serialVersionUID = 1L;

    private final boolean wasSent;

    ConnectionException(Endpoint address, String fault, boolean wasSent) {
        super("No answer from %s: %s.".formatted(address, fault));
        this.wasSent = wasSent;
    }

    /** False only if no byte of the request has left. */
    boolean wasSent() {
        return wasSent;
    }
}
