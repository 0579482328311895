package io.tideline.broker.sasl;

import io.tideline.protocol.scram.Scram;

/** One client's attempt to log in. It is given one token at a time, on a thread that may compute for a while. */
public interface Mechanism {
    Step take(byte[] token);

    /** {@code name} is PLAIN or that of a {@link Scram}. */
    static Mechanism named(String name, Credentials credentials) {
        return Scram.named(name)
                .<Mechanism>map(scram -> new ScramServer(scram, credentials, ScramServer.newNonce()))
                .orElseGet(() -> new PlainServer(credentials));
    }
}
