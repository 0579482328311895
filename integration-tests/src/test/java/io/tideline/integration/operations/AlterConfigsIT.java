package io.tideline.integration.operations;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static io.tideline.integration.operations.Operator.EVERY_NODE;
import static io.tideline.integration.operations.Operator.ofNode;
import static io.tideline.integration.operations.Operator.ofTopic;
import static io.tideline.integration.operations.Operator.op;
import static io.tideline.integration.operations.Operator.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.TidelineOnly;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConfigEntry.ConfigSource;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.AlterConfigsRequestData.AlterConfigsResource;
import org.apache.kafka.common.message.AlterConfigsRequestData.AlterableConfig;
import org.apache.kafka.common.message.AlterConfigsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class AlterConfigsIT extends OnFourNodes {
    private static final String LARGE = "x".repeat(2000);

    @Test
    void limitOnBatchesAppliesToTheNextWriteAndEndsWhenDeleted() {
        String topic = topicOn(2, 3);
        RawPartition partition = atLeader(topic);

        operator.set(ofTopic(topic), "max.message.bytes", 1000);

        assertThat(operator.awaitSetting(ofTopic(topic), "max.message.bytes", 1000)
                        .source())
                .isEqualTo(ConfigSource.DYNAMIC_TOPIC_CONFIG);
        expectAnswer(partition, Errors.MESSAGE_TOO_LARGE);

        operator.unset(ofTopic(topic), "max.message.bytes");

        assertThat(operator.awaitSetting(ofTopic(topic), "max.message.bytes", 1_048_588)
                        .source())
                .isEqualTo(ConfigSource.DEFAULT_CONFIG);
        expectAnswer(partition, Errors.NONE);
    }

    @Test
    void minimumIsrStopsAndRestartsWritesToAPartitionThatIsAReplicaShort() {
        String topic = topicOn(1, 4);
        RawPartition partition = atLeader(topic);
        cluster.node(4).stop();
        cluster.topics().awaitIsr(topic, 1);
        expectAnswer(partition, Errors.NONE);

        operator.set(ofTopic(topic), "min.insync.replicas", 2);
        expectAnswer(partition, Errors.NOT_ENOUGH_REPLICAS);

        operator.set(ofTopic(topic), "min.insync.replicas", 1);
        expectAnswer(partition, Errors.NONE);
    }

    @Test
    void retentionOfATopicOrOfTheClusterDeletesWhatIsAlreadyThere() {
        RawPartition own = withThreeSegments();
        RawPartition inherited = withThreeSegments();

        operator.set(ofTopic(own.topic()), "retention.bytes", 1);
        waitFor("the topic's own retention").until(own::startOffset, start -> start >= 2);
        assertThat(inherited.startOffset()).isZero();

        operator.set(EVERY_NODE, "log.retention.bytes", 1);
        try {
            waitFor("the cluster's retention").until(inherited::startOffset, start -> start >= 2);
            assertThat(operator.awaitSetting(ofTopic(inherited.topic()), "retention.bytes", 1)
                            .source())
                    .isEqualTo(ConfigSource.DYNAMIC_DEFAULT_BROKER_CONFIG);
        } finally {
            operator.unset(EVERY_NODE, "log.retention.bytes");
            operator.awaitSetting(ofNode(1), "log.retention.bytes", -1);
        }
    }

    @Test
    void settingOfOneNodeHidesThatOfTheCluster() {
        String name = "log.cleaner.delete.retention.ms";
        operator.set(EVERY_NODE, name, 5000);
        operator.set(ofNode(2), name, 7000);

        ConfigEntry own = operator.awaitSetting(ofNode(2), name, 7000);
        assertThat(own.isReadOnly()).isFalse();
        assertThat(own.synonyms())
                .extracting(ConfigEntry.ConfigSynonym::value, ConfigEntry.ConfigSynonym::source)
                .containsExactly(
                        tuple("7000", ConfigSource.DYNAMIC_BROKER_CONFIG),
                        tuple("5000", ConfigSource.DYNAMIC_DEFAULT_BROKER_CONFIG),
                        tuple("86400000", ConfigSource.DEFAULT_CONFIG));
        assertThat(operator.awaitSetting(ofNode(3), name, 5000).source())
                .isEqualTo(ConfigSource.DYNAMIC_DEFAULT_BROKER_CONFIG);
        assertThat(operator.awaitSetting(EVERY_NODE, name, 5000).source())
                .isEqualTo(ConfigSource.DYNAMIC_DEFAULT_BROKER_CONFIG);

        operator.unset(ofNode(2), name);
        operator.awaitSetting(ofNode(2), name, 5000);
        operator.unset(EVERY_NODE, name);
        assertThat(operator.awaitSetting(ofNode(2), name, 86_400_000).source()).isEqualTo(ConfigSource.DEFAULT_CONFIG);
    }

    @Test
    void listsAreAppendedToAndSubtractedFrom() {
        ConfigResource topic = ofTopic(topicOn(1));

        operator.alter(topic, op(OpType.APPEND, "cleanup.policy", "compact"));
        operator.awaitSetting(topic, "cleanup.policy", "delete,compact");

        operator.alter(topic, op(OpType.SUBTRACT, "cleanup.policy", "delete"));
        assertThat(operator.awaitSetting(topic, "cleanup.policy", "compact").isDefault())
                .isFalse();
    }

    /** Kafka's Java client no longer has this call, but librdkafka and kafka-python use it. */
    @Test
    void olderApiReplacesAllOfATopicsSettings() {
        String topic = topicOn(1);
        operator.set(ofTopic(topic), "retention.ms", 123_456);
        operator.awaitSetting(ofTopic(topic), "retention.ms", 123_456);
        AlterConfigsResource resource = new AlterConfigsResource()
                .setResourceType(ConfigResource.Type.TOPIC.id())
                .setResourceName(topic);
        resource.configs().add(new AlterableConfig().setName("segment.ms").setValue("654321"));
        AlterConfigsRequestData request = new AlterConfigsRequestData();
        request.resources().add(resource);

        AlterConfigsResponseData response = cluster.node(3).call(request, 2, AlterConfigsResponseData.class);

        assertThatError(response.responses().get(0).errorCode()).isEqualTo(Errors.NONE);
        operator.awaitSetting(ofTopic(topic), "segment.ms", 654_321);
        operator.awaitSetting(ofTopic(topic), "retention.ms", 604_800_000);
    }

    @Test
    void validationJudgesAndChangesNothing() {
        ConfigResource topic = ofTopic(topicOn(1));

        validate(topic, "1000");
        assertThatThrownBy(() -> validate(topic, "soon")).isInstanceOf(InvalidConfigurationException.class);

        assertUntouched(topic);
    }

    static List<Arguments> badEdits() {
        return List.of(
                Arguments.of(op(OpType.SET, "retention.mss", "1"), InvalidConfigurationException.class),
                Arguments.of(op(OpType.SET, "segment.bytes", "much"), InvalidConfigurationException.class),
                Arguments.of(op(OpType.SET, "min.insync.replicas", "0"), InvalidConfigurationException.class),
                Arguments.of(op(OpType.APPEND, "cleanup.policy", "shred"), InvalidConfigurationException.class),
                Arguments.of(op(OpType.APPEND, "segment.bytes", "1"), InvalidConfigurationException.class),
                Arguments.of(op(OpType.SET, "segment.bytes", null), InvalidRequestException.class),
                Arguments.of(op(OpType.DELETE, "retention.ms", null), InvalidRequestException.class));
    }

    @ParameterizedTest
    @MethodSource("badEdits")
    void oneBadEditRefusesAllForItsTopic(AlterConfigOp bad, Class<?> refusal) {
        ConfigResource topic = ofTopic(topicOn(1));

        assertThatThrownBy(() -> operator.alter(topic, op(OpType.SET, "retention.ms", "1000"), bad))
                .isInstanceOf(refusal);

        assertUntouched(topic);
    }

    @Test
    void unknownTopicIsRefusedAndNotCreated() {
        assertThatThrownBy(() -> operator.set(ofTopic("nowhere"), "retention.ms", 1))
                .isInstanceOf(UnknownTopicOrPartitionException.class);

        assertThat(cluster.topics().partitions("nowhere")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"node.id, 7", "auto.create.topics.enable, false", "log.retention.ms, soon"})
    void nodeSettingThatIsFixedOrMalformedIsRefused(String name, String value) {
        ConfigEntry before = operator.settings(ofNode(1)).get(name);

        assertThatThrownBy(() -> operator.set(ofNode(1), name, value))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining(name);

        assertThat(operator.settings(ofNode(1)).get(name)).isEqualTo(before);
    }

    @Test
    @TidelineOnly("Kafka accepts it")
    void minimumIsrAboveTheReplicaCountIsRefused() {
        ConfigResource topic = ofTopic(topicOn(1, 2));

        assertThatThrownBy(() -> operator.set(topic, "min.insync.replicas", 3))
                .isInstanceOf(InvalidConfigurationException.class)
                .hasMessageContaining("replica count of 2");

        assertUntouched(topic);
    }

    @Test
    @TidelineOnly("Kafka has no balancer")
    void switchOfTheWholeClusterIsRefusedForOneNode() {
        assertThatThrownBy(() -> operator.set(ofNode(2), "auto.replica.rebalance.enable", false))
                .hasMessageContaining("whole cluster");

        assertThat(operator.settings(ofNode(2))
                        .get("auto.replica.rebalance.enable")
                        .value())
                .isEqualTo("true");
    }

    private void validate(ConfigResource topic, String retention) {
        result(operator.admin()
                .incrementalAlterConfigs(
                        Map.of(topic, List.of(op(OpType.SET, "retention.ms", retention))),
                        new AlterConfigsOptions().validateOnly(true))
                .all());
    }

    /** Once a later change shows, an earlier one would too. */
    private void assertUntouched(ConfigResource topic) {
        operator.set(topic, "flush.ms", 1);
        waitFor("a later change")
                .untilAsserted(() -> assertThat(operator.settings(topic).entries())
                        .filteredOn(entry -> entry.source() == ConfigSource.DYNAMIC_TOPIC_CONFIG)
                        .extracting(ConfigEntry::name)
                        .containsExactly("flush.ms"));
    }

    /** Tideline answers a change once it is in effect, and Kafka before. */
    private static void expectAnswer(RawPartition partition, Errors expected) {
        Supplier<Errors> answer =
                () -> Errors.forCode(partition.produce(batch(LARGE)).errorCode());
        if (ClusterExtension.runsTideline()) {
            assertThat(answer.get()).isEqualTo(expected);
        } else {
            waitFor("a write to get " + expected).until(answer::get, expected::equals);
        }
    }

    private RawPartition withThreeSegments() {
        RawPartition partition = RawPartition.create(cluster, "segment.bytes", Integer.toString(1 << 20));
        for (int i = 0; i < 3; i++) {
            partition.append(batch("x".repeat(700_000)));
        }
        return partition;
    }
}
