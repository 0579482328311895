package io.tideline.broker.sasl;

import io.tideline.protocol.scram.Scram;

/** The server side of one SASL exchange. It is given one token at a time. */
public interface SaslServer {
    SaslStep take(byte[] token);

    /** Whether processing a token takes too long for an event loop. */
    default boolean isSlow() {
        return false;
    }

    /** {@code name} is PLAIN or that of a {@link Scram}. */
    static SaslServer named(String name, CredentialLookup credentials) {
        return Scram.named(name)
                .<SaslServer>map(scram -> new ScramServer(scram, credentials, ScramServer.newNonce()))
                .orElseGet(() -> new PlainServer(credentials));
    }
}
