package io.tideline.broker.api.config;

/** Where a setting's value comes from, under the numbers of Kafka's protocol. */
enum ConfigSource {
    TOPIC(1),
    LIVE_ON_NODE(2),
    LIVE_ON_EVERY_NODE(3),
    NODE_FILE(4),
    DEFAULT(5),
    LOGGER(6);

    private final byte code;

    ConfigSource(int code) {
        this.code = (byte) code;
    }

    byte code() {
        return code;
    }
}
