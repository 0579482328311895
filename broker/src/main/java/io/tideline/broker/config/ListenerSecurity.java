package io.tideline.broker.config;

/** How a listener protects its connections. */
public enum ListenerSecurity {
    PLAINTEXT,
    SSL,
    SASL_PLAINTEXT,
    SASL_SSL;

    boolean hasTls() {
        return this == SSL || this == SASL_SSL;
    }

    boolean hasSasl() {
        return this == SASL_PLAINTEXT || this == SASL_SSL;
    }
}
