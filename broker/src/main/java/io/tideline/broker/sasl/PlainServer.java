package io.tideline.broker.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

/** RFC 4616. */
record PlainServer(CredentialLookup credentials) implements SaslServer {
    @Override
    public boolean isSlow() {
        return true;
    }

    @Override
    public SaslStep take(byte[] token) {
        String[] parts = new String(token, UTF_8).split("\0", -1);
        if (parts.length != 3 || parts[1].isEmpty() || parts[2].isEmpty()) {
            return new SaslStep.Failure("its message is malformed");
        }
        if (!parts[0].isEmpty() && !parts[0].equals(parts[1])) {
            return new SaslStep.Failure("it asks to act as another user");
        }
        return credentials.check(parts[1], parts[2]);
    }
}
