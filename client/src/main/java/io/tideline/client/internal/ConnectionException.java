package io.tideline.client.internal;

import io.tideline.client.TidelineException;
import io.tideline.protocol.Endpoint;

/** A request got no answer because its connection failed. */
public final class ConnectionException extends TidelineException {
    private static final long serialVersionUID = 1L;

    private final boolean wasSent;

    public ConnectionException(Endpoint address, String fault, boolean wasSent) {
        super("No answer from %s: %s.".formatted(address, fault));
        this.wasSent = wasSent;
    }

    /** False only if no byte of the request has left. */
    public boolean wasSent() {
        return wasSent;
    }
}
