package io.tideline.integration.operations;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static io.tideline.integration.operations.Operator.EVERY_NODE;
import static io.tideline.integration.operations.Operator.ofNode;
import static io.tideline.integration.operations.Operator.ofTopic;
import static io.tideline.integration.operations.Operator.op;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.tideline.harness.wire.WireConnection;
import io.tideline.integration.fixture.Batches;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.TidelineOnly;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConfigEntry.ConfigSource;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Settings of the whole cluster that change while it runs, and how nodes show theirs. */
class ClusterSettingsIT extends OnFourNodes {
    private final List<String> changed = new ArrayList<>();

    @AfterEach
    void undo() {
        changed.forEach(name -> operator.unset(EVERY_NODE, name));
        waitFor("the defaults to be back")
                .until(() -> IntStream.rangeClosed(1, 4)
                        .allMatch(id -> changed.stream()
                                .allMatch(name ->
                                        operator.settings(ofNode(id)).get(name).source()
                                                != ConfigSource.DYNAMIC_DEFAULT_BROKER_CONFIG)));
    }

    @Test
    void defaultsOfTopicsApplyToThoseThatExistAndYieldToTheirOwn() {
        RawPartition partition = atLeader(topicOn(2, 3));
        String large = "x".repeat(2 << 20);

        set("message.max.bytes", 3 << 20);
        set("compression.type", "zstd");
        set("log.message.timestamp.type", "LogAppendTime");
        waitFor("the last of them").until(() -> partition.produce(batch("a")).logAppendTimeMs() > 0);

        long offset = partition.append(batch(large));
        assertThat(Batches.recordsOf(partition.fetch(offset)).sizeInBytes()).isLessThan(10_000);
        operator.set(ofTopic(partition.topic()), "max.message.bytes", 1_000);
        waitFor("the topic's own limit")
                .until(() -> partition.produce(batch(large)).errorCode() == Errors.MESSAGE_TOO_LARGE.code());
        assertThat(operator.awaitSetting(ofTopic(partition.topic()), "max.message.bytes", 1_000)
                        .synonyms())
                .extracting(ConfigEntry.ConfigSynonym::name, ConfigEntry.ConfigSynonym::source)
                .containsExactly(
                        tuple("max.message.bytes", ConfigSource.DYNAMIC_TOPIC_CONFIG),
                        tuple("message.max.bytes", ConfigSource.DYNAMIC_DEFAULT_BROKER_CONFIG),
                        tuple("message.max.bytes", ConfigSource.DEFAULT_CONFIG));
    }

    @Test
    void defaultPolicyMakesATopicNeedKeys() {
        RawPartition partition = atLeader(topicOn(1));

        set("log.cleanup.policy", "compact");

        waitFor("a record with no key to be refused")
                .until(() -> partition.produce(batch("a")).errorCode() == Errors.INVALID_RECORD.code());
    }

    @Test
    @TidelineOnly("Kafka does not let the default be removed again")
    void minimumIsrOfTheClusterStopsWritesToAPartitionThatIsAReplicaShort() {
        RawPartition partition = atLeader(topicOn(1, 4));
        cluster.node(4).stop();
        cluster.topics().awaitIsr(partition.topic(), 1);

        set("min.insync.replicas", 2);

        assertThatError(partition.produce(batch("a")).errorCode()).isEqualTo(Errors.NOT_ENOUGH_REPLICAS);
        assertThatThrownBy(() -> operator.set(ofNode(1), "min.insync.replicas", 1))
                .hasMessageContaining("whole cluster");
        cluster.heal();
    }

    @Test
    void minimumLagAboveTheMaximumAndRemoteStorageAreRefused() {
        ConfigResource topic = ofTopic(topicOn(1));

        assertThatThrownBy(() -> operator.alter(
                        topic,
                        op(OpType.SET, "min.compaction.lag.ms", "6"),
                        op(OpType.SET, "max.compaction.lag.ms", "5")))
                .isInstanceOf(InvalidConfigurationException.class);
        assertThatThrownBy(() -> operator.set(topic, "remote.storage.enable", true))
                .isInstanceOf(InvalidConfigurationException.class);
    }

    @Test
    void limitOnAnAddressAppliesToItsNextConnection() {
        // The admin's connections are open by now, and stay.
        IntStream.rangeClosed(1, 4).forEach(id -> operator.settings(ofNode(id)));
        operator.set(ofNode(3), "max.connections.per.ip", 1);
        try {
            waitFor("a connection to be closed").until(() -> {
                try (WireConnection next = cluster.node(3).connect()) {
                    return !next.staysSilentFor(Duration.ofMillis(200));
                }
            });
        } finally {
            operator.unset(ofNode(3), "max.connections.per.ip");
        }
        cluster.awaitMembership();
    }

    @Test
    void nodeShowsEveryKeyOfKafkasAndAValueWhereKafkaHasOne() throws ReflectiveOperationException {
        ConfigDef kafkas = (ConfigDef)
                Class.forName("kafka.server.KafkaConfig").getMethod("configDef").invoke(null);
        Config shown = operator.settings(ofNode(2));

        assertThat(kafkas.configKeys().values())
                .filteredOn(key -> !key.internalConfig)
                .allSatisfy(key -> {
                    assertThat(shown.get(key.name)).as(key.name).isNotNull();
                    assertThat(shown.get(key.name).type().name()).as(key.name).isNotEqualTo("UNKNOWN");
                    if (key.hasDefault()
                            && key.defaultValue != null
                            && !shown.get(key.name).isSensitive()) {
                        assertThat(shown.get(key.name).value()).as(key.name).isNotNull();
                    }
                });
        assertThat(shown.get("broker.id").value()).isEqualTo("2");
        assertThat(shown.get("log.retention.hours").synonyms())
                .extracting(ConfigEntry.ConfigSynonym::name)
                .containsExactly("log.retention.hours");
    }

    private void set(String name, Object value) {
        changed.add(name);
        operator.set(EVERY_NODE, name, value);
    }
}
