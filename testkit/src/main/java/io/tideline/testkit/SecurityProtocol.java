package io.tideline.testkit;

/** How clients reach a cluster, by Kafka's names. With any but {@link #PLAINTEXT}, each client is a user and ACLs apply. */
public enum SecurityProtocol {
    /** No TLS and no login. */
    PLAINTEXT,

    /** Mutual TLS. A user's principal is {@code User:CN=name}. */
    SSL,

    /** A login with a password, and no TLS. A user's principal is {@code User:name}. */
    SASL_PLAINTEXT,

    /** TLS, and a login with a password. A user's principal is {@code User:name}. */
    SASL_SSL;

    boolean hasTls() {
        return this == SSL || this == SASL_SSL;
    }

    boolean hasSasl() {
        return this == SASL_PLAINTEXT || this == SASL_SSL;
    }

    String principalOf(String user) {
        return (this == SSL ? "User:CN=" : "User:") + user;
    }
}
