package io.tideline.integration.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tideline.broker.config.NodeConfig;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;

class KafkaKeysIT {
    @Test
    void everyKeyOfKafkasIsHonouredIgnoredOrRefusedForAReason() throws ReflectiveOperationException {
        // Kafka's server is on the class path at run time alone.
        ConfigDef kafkas = (ConfigDef)
                Class.forName("kafka.server.KafkaConfig").getMethod("configDef").invoke(null);

        assertThat(kafkas.names())
                .hasSizeGreaterThan(300)
                .filteredOn(key -> refusalOf(key).contains("There is no setting"))
                .isEmpty();
        assertThat(kafkas.names())
                .filteredOn(key -> refusalOf(key).isEmpty()
                        && NodeConfig.of(Map.of(key, "7")).ignoredKeys().contains(key))
                .as("those that are ignored")
                .noneMatch(
                        key -> key.matches(
                                "(authorizer|principal|security|super|allow)\\..*|ssl\\.(?!allow).*|.*(jaas|unclean.*enable|insync).*"));
    }

    private static String refusalOf(String key) {
        Throwable refusal = catchThrowable(() -> NodeConfig.of(Map.of(key, "7")));
        return refusal == null ? "" : refusal.getMessage();
    }
}
