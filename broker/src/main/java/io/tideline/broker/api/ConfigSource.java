package io.tideline.broker.api;

import io.tideline.metadata.topic.TopicSetting;

/** Where a setting's value comes from, under the numbers of Kafka's protocol. */
enum ConfigSource {
    TOPIC(1),
    NODE_FILE(4),
    DEFAULT(5);

    private final byte code;

    ConfigSource(int code) {
        this.code = (byte) code;
    }

    static ConfigSource of(TopicSetting setting) {
        if (setting.setOnTopic()) {
            return TOPIC;
        }
        return setting.setOnNode() ? NODE_FILE : DEFAULT;
    }

    byte code() {
        return code;
    }
}
