package io.tideline.integration.conformance.node;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A node whose file spells out the defaults of its topics, in a process of its own. */
@Slow
class NodeFileIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.ofProcesses(ClusterSpec.ofNodes(1)
            .with("message.max.bytes", 50_000_000)
            .with("log.cleanup.policy", "delete")
            .with("log.message.timestamp.type", "CreateTime")
            .with("compression.type", "producer")
            .with("delete.topic.enable", false)
            .with("jmx.port", 19_514));

    @Test
    void autoCreatedTopicTakesALargeRecordAndCannotBeDeleted(Cluster cluster) {
        ClusterNode node = cluster.node(1);
        node.call(Requests.metadata("large").setAllowAutoTopicCreation(true), 12, MetadataResponseData.class);
        waitFor("the topic").until(() -> !cluster.topics().partitions("large").isEmpty());
        RawPartition partition =
                new RawPartition("large", null, 0, cluster.topics().leader("large", 0));

        assertThat(partition.append(batch("x".repeat(40_000_000)))).isZero();

        assertThatError(node.call(Requests.delete("large", 6), 6, DeleteTopicsResponseData.class)
                        .responses()
                        .iterator()
                        .next()
                        .errorCode())
                .isEqualTo(Errors.TOPIC_DELETION_DISABLED);
        assertThat(partition.endOffset()).isOne();
    }

    @Test
    @TidelineOnly("Kafka changes levels only under Log4j, and these tests run it without")
    void logLevelChangesAtOnce(Cluster cluster) throws Exception {
        ConfigResource loggers = new ConfigResource(ConfigResource.Type.BROKER_LOGGER, "1");
        String logger = "io.tideline.broker.control";
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", cluster.bootstrapServers()))) {
            alter(admin, loggers, logger, "WARN");
            cluster.topics().create(Requests.topic("unmentioned", 1, 1));
            assertThat(admin.describeConfigs(List.of(loggers))
                            .all()
                            .get()
                            .get(loggers)
                            .get(logger)
                            .value())
                    .isEqualTo("WARN");
            alter(admin, loggers, logger, null);
            cluster.topics().create(Requests.topic("announced", 1, 1));

            waitFor("the log")
                    .untilAsserted(() -> assertThat(
                                    String.join("\n", cluster.node(1).process().output()))
                            .contains("announced", "passed over: jmx.port")
                            .doesNotContain("unmentioned"));
            assertThatThrownBy(() -> alter(admin, loggers, logger, "LOUD"))
                    .hasCauseInstanceOf(InvalidConfigurationException.class);
            assertThatThrownBy(() -> alter(admin, loggers, "kafka.server", "INFO"))
                    .hasCauseInstanceOf(InvalidConfigurationException.class);
            assertThatThrownBy(() -> alter(admin, loggers, "root", null))
                    .hasCauseInstanceOf(InvalidRequestException.class);
        }
    }

    private static void alter(Admin admin, ConfigResource loggers, String logger, String level) throws Exception {
        AlterConfigOp edit = new AlterConfigOp(
                new ConfigEntry(logger, level), level == null ? AlterConfigOp.OpType.DELETE : AlterConfigOp.OpType.SET);
        admin.incrementalAlterConfigs(Map.of(loggers, List.of(edit))).all().get();
    }
}
