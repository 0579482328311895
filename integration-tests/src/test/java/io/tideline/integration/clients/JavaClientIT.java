package io.tideline.integration.clients;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.history.TopicReader;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class JavaClientIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.ofProcesses(ClusterSpec.ofNodes(3));

    static Stream<Arguments> everyAcksLevelAndCodec() {
        return Stream.of("0", "1", "all")
                .flatMap(acks ->
                        Stream.of("none", "gzip", "snappy", "lz4", "zstd").map(codec -> Arguments.of(acks, codec)));
    }

    @ParameterizedTest(name = "acks={0}, {1}")
    @MethodSource("everyAcksLevelAndCodec")
    void fileIsReadBackLineForLine(String acks, String codec, Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        List<String> lines = RealFile.lines();

        try (Producer<String, String> producer = producer(cluster, acks, codec)) {
            lines.forEach(line -> producer.send(new ProducerRecord<>(partition.topic(), line)));
            producer.flush();
            // Below acks=all, a flush returns before the records are committed.
            waitFor("every line to be committed").until(partition::endOffset, end -> end >= lines.size());
        }

        assertThat(TopicReader.lines(cluster.bootstrapServers(), partition.topic()))
                .isEqualTo(lines);
    }

    @Test
    void firstWriteCreatesItsTopic(Cluster cluster) throws Exception {
        String topic = Names.fresh("unannounced");

        try (Producer<String, String> producer = producer(cluster, "all", "none")) {
            assertThat(producer.send(new ProducerRecord<>(topic, "hello")).get().offset())
                    .isZero();
        }

        cluster.topics().awaitFullIsr(topic);
        assertThat(TopicReader.lines(cluster.bootstrapServers(), topic)).containsExactly("hello");
    }

    @Test
    void adminClientCreatesDescribesAndDeletesATopic(Cluster cluster) throws Exception {
        String topic = Names.fresh("administered");
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        TopicPartition last = new TopicPartition(topic, 5);
        try (Admin admin =
                Admin.create(Map.of(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, cluster.bootstrapServers()))) {
            NewTopic newTopic = new NewTopic(topic, 6, (short) 3).configs(Map.of("max.message.bytes", "4096"));
            admin.createTopics(List.of(newTopic)).all().get();
            cluster.topics().awaitFullIsr(topic);

            assertThat(admin.describeCluster().nodes().get()).hasSize(3);
            assertThat(admin.listTopics().names().get()).contains(topic);
            assertThat(admin.describeTopics(List.of(topic))
                            .allTopicNames()
                            .get()
                            .get(topic)
                            .partitions())
                    .hasSize(6)
                    .allMatch(partition -> partition.isr().size() == 3);
            Config config = admin.describeConfigs(List.of(resource)).all().get().get(resource);
            assertThat(config.get("max.message.bytes").value()).isEqualTo("4096");
            assertThat(admin.listOffsets(Map.of(last, OffsetSpec.latest()))
                            .partitionResult(last)
                            .get()
                            .offset())
                    .isZero();

            admin.deleteTopics(List.of(topic)).all().get();
            waitFor("the topic to go").until(() -> cluster.topics().partitions(topic), List::isEmpty);
        }
    }

    private static Producer<String, String> producer(Cluster cluster, String acks, String codec) {
        Map<String, Object> config = Map.of(
                ProducerConfig.BOOTSTRAP_SERVERS_CONFIG,
                cluster.bootstrapServers(),
                ProducerConfig.ACKS_CONFIG,
                acks,
                ProducerConfig.COMPRESSION_TYPE_CONFIG,
                codec,
                // Small enough for the file to take several batches.
                ProducerConfig.BATCH_SIZE_CONFIG,
                1024);
        return new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
    }
}
