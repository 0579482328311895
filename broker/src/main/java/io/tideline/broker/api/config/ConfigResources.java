package io.tideline.broker.api.config;

/** Kafka's numbers for the kinds of thing that have settings. */
final class ConfigResources {
    static final byte TOPIC = 2;
    static final byte BROKER = 4;
    static final byte BROKER_LOGGER = 8;

    private ConfigResources() {}
}
