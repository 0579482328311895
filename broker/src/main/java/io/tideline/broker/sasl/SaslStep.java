package io.tideline.broker.sasl;

import io.tideline.protocol.scram.ScramCredential;

/** The result of processing a client's token. */
@SuppressWarnings("ArrayRecordComponent")
public sealed interface SaslStep {
    record Challenge(byte[] token) implements SaslStep {}

    /** {@code credential} is the one that the client has proved. */
    record Success(byte[] token, String user, ScramCredential credential) implements SaslStep {}

    /** {@code reason} is for the log, and has nothing that the client sent but the name of a user who exists. */
    record Failure(String reason) implements SaslStep {}
}
