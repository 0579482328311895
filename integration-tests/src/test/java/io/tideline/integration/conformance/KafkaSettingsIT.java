package io.tideline.integration.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.startup.StartupException;
import io.tideline.harness.process.Checkout;
import io.tideline.metadata.topic.TopicConfig;
import io.tideline.metadata.topic.TopicKey;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;

/** Every setting that Kafka has must be honoured, refused, or listed with a reason as tuning. */
class KafkaSettingsIT {
    /** Among them is a value for each setting that is valid and not its default. */
    private static final List<String> VALUES = List.of(
            "7",
            "7000",
            "70000",
            "7000000",
            "true",
            "false",
            "0.25",
            "compact",
            "zstd",
            "CreateTime",
            "LogAppendTime",
            "10.0.0.7:7",
            "PLAINTEXT://127.0.0.1:7007",
            "1@127.0.0.1:7007",
            "required",
            "SCRAM-SHA-256",
            "SSL:SASL_SSL",
            "User:ops",
            "org.apache.kafka.metadata.authorizer.StandardAuthorizer");

    private static final Map<String, String> SECURED = Map.of(
            "listeners",
            "PLAINTEXT://127.0.0.1:9092,SSL://127.0.0.1:9093,SASL_SSL://127.0.0.1:9094",
            "ssl.certificate.location",
            "node.crt",
            "ssl.key.location",
            "node.key",
            "ssl.ca.location",
            "ca.crt");

    private static final String PAGE = read("docs/kafka-settings.md");

    @Test
    void everySettingOfATopic() throws ReflectiveOperationException {
        ConfigDef kafkas = (ConfigDef) field("org.apache.kafka.storage.internals.log.LogConfig", "CONFIG");
        Map<?, ?> synonyms =
                (Map<?, ?>) field("org.apache.kafka.server.config.ServerTopicConfigSynonyms", "TOPIC_CONFIG_SYNONYMS");

        assertThat(publicKeysOf(kafkas)).hasSizeGreaterThan(30).allSatisfy(theirs -> {
            TopicKey ours = TopicKey.named(theirs.name).orElseThrow(() -> new AssertionError(theirs.name));
            assertThat(ours.defaultValue())
                    .as(theirs.name)
                    .isEqualTo(ConfigDef.convertToString(theirs.defaultValue, theirs.type));
            assertThat(ours.nodeName()).as(theirs.name).isEqualTo(synonyms.get(theirs.name));
            switch (ours.support()) {
                case HONOURED -> assertThat(VALUES).as(theirs.name).anyMatch(value -> changesATopic(ours, value));
                case REFUSED ->
                    assertThat(TopicConfig.check(Map.of(theirs.name, "true"), 3))
                            .as(theirs.name)
                            .isPresent();
                case TUNING -> assertThat(PAGE).containsPattern("\\| `" + theirs.name + "` \\|.*No effect\\. \\w");
            }
        });
    }

    @Test
    void everySettingOfABroker() throws ReflectiveOperationException {
        String translated = section("read as other settings");
        String refused = section("refused");
        String tuning = section("tuning");

        assertThat(publicKeysOf(brokers())).hasSizeGreaterThan(300).allSatisfy(theirs -> {
            String listed = "`" + theirs.name + "`";
            if (refused.contains(listed)) {
                assertThatThrownBy(() -> NodeConfig.of(Map.of(theirs.name, "7")), theirs.name)
                        .hasMessageContaining("Cannot use '" + theirs.name);
            } else if (tuning.contains(listed)) {
                assertThat(theirs.name)
                        .doesNotMatch(
                                "(authorizer|principal|security|super|allow)\\..*|ssl\\.(?!allow).*|.*(jaas|unclean.*enable|insync).*");
                assertThat(NodeConfig.of(Map.of(theirs.name, "7")).ignoredKeys())
                        .containsExactly(theirs.name);
            } else if (!translated.contains(listed)) {
                assertThat(VALUES)
                        .as(theirs.name)
                        .anyMatch(value -> changesANode(SECURED, theirs.name, value)
                                || changesANode(Map.of(), theirs.name, value));
            }
        });
    }

    @Test
    void theListThatNodesHaveIsKafkas() throws ReflectiveOperationException {
        assertThat(read("broker/src/main/resources/io/tideline/broker/config/kafka-broker-settings.txt")
                        .lines()
                        .filter(line -> !line.startsWith("#")))
                .containsExactlyInAnyOrderElementsOf(publicKeysOf(brokers()).stream()
                        .map(key -> key.name + " " + key.type
                                + (key.hasDefault() && key.defaultValue != null
                                        ? " =" + ConfigDef.convertToString(key.defaultValue, key.type)
                                        : ""))
                        .toList());
    }

    @Test
    void settingOfAClientInANodesFileIsPassedOverUnlessItConcernsSecurity() throws ReflectiveOperationException {
        Set<String> ofClients = new TreeSet<>(ProducerConfig.configNames());
        ofClients.addAll(ConsumerConfig.configNames());
        ofClients.addAll(AdminClientConfig.configNames());
        ofClients.removeAll(brokers().names());
        ofClients.removeIf(name -> name.startsWith("share.") || name.startsWith("metadata.max."));

        assertThat(ofClients).hasSizeGreaterThan(50).allSatisfy(name -> {
            if (name.startsWith("sasl.") || name.startsWith("security.")) {
                assertThatThrownBy(() -> NodeConfig.of(Map.of(name, "7"))).hasMessageContaining(name);
            } else {
                assertThat(NodeConfig.of(Map.of(name, "7")).notices())
                        .singleElement()
                        .asString()
                        .contains(name);
            }
        });
    }

    private static boolean changesATopic(TopicKey key, String value) {
        Map<String, String> defaults = key.name().endsWith(".level")
                ? Map.of("compression.type", key.name().split("\\.", -1)[1])
                : Map.of();
        Function<TopicConfig, List<Object>> effect = config -> List.of(
                config.appendRules(defaults),
                config.cleaning(defaults),
                config.minInSyncReplicas(9, defaults),
                config.uncleanElection(defaults));
        return TopicConfig.check(Map.of(key.name(), value), 9).isEmpty()
                && !effect.apply(TopicConfig.of(Map.of(key.name(), value), OptionalInt.empty()))
                        .equals(effect.apply(TopicConfig.DEFAULTS));
    }

    private static boolean changesANode(Map<String, String> base, String name, String value) {
        Map<String, String> settings = new HashMap<>(base);
        settings.put(name, value);
        try {
            return !effectOf(NodeConfig.of(settings)).equals(effectOf(NodeConfig.of(base)));
        } catch (StartupException notAValueOfIt) {
            return false;
        }
    }

    /** All that the rest of a node can learn from its settings. */
    private static List<Object> effectOf(NodeConfig config) {
        List<Object> effect = new ArrayList<>();
        for (Method getter : NodeConfig.class.getDeclaredMethods()) {
            if (getter.getModifiers() == Modifier.PUBLIC
                    && getter.getParameterCount() == 0
                    && !Set.of("description", "reread", "ignoredKeys", "notices")
                            .contains(getter.getName())) {
                try {
                    effect.add(getter.invoke(config));
                } catch (ReflectiveOperationException e) {
                    throw new LinkageError(getter.getName(), e);
                }
            }
        }
        return effect;
    }

    /** Kafka's server is on the class path at run time alone. */
    private static ConfigDef brokers() throws ReflectiveOperationException {
        return (ConfigDef) field("org.apache.kafka.server.config.AbstractKafkaConfig", "CONFIG_DEF");
    }

    private static Object field(String type, String name) throws ReflectiveOperationException {
        Field field = Class.forName(type).getDeclaredField(name);
        field.setAccessible(true);
        return field.get(null);
    }

    private static List<ConfigDef.ConfigKey> publicKeysOf(ConfigDef definition) {
        return definition.configKeys().values().stream()
                .filter(key -> !key.internalConfig)
                .toList();
    }

    private static String section(String title) {
        return PAGE.split("## Brokers: " + title, -1)[1].split("\n## ", -1)[0];
    }

    private static String read(String file) {
        try {
            return Files.readString(Checkout.root().resolve(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
