package io.tideline.broker.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.protocol.scram.Scram;
import io.tideline.protocol.scram.ScramCredential;

/** RFC 4616. */
record PlainServer(Credentials credentials) implements Mechanism {
    @Override
    public boolean isSlow() {
        return true;
    }

    @Override
    public Step take(byte[] token) {
        String[] parts = new String(token, UTF_8).split("\0", -1);
        if (parts.length != 3 || parts[1].isEmpty() || parts[2].isEmpty()) {
            return new Step.Failure("its message is malformed");
        }
        if (!parts[0].isEmpty() && !parts[0].equals(parts[1])) {
            return new Step.Failure("it asks to act as another user");
        }
        Credentials.Found found = credentials.find(parts[1], Scram.SHA_256, Scram.SHA_512);
        ScramCredential credential = found.credential();
        return found.verdict(
                credential
                        .scram()
                        .clientKey(credential
                                .scram()
                                .saltedPassword(parts[2], credential.salt(), credential.iterations())),
                new byte[0]);
    }
}
