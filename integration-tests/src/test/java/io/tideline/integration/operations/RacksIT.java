package io.tideline.integration.operations;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.operations.Operator.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;

class RacksIT extends OnFourNodes {
    @Test
    void eachPartitionHasAReplicaInEachRack() {
        String topic = Names.fresh("spread");

        cluster.topics().create(Requests.topic(topic, 8, 2));

        assertThat(result(operator.admin().describeTopics(List.of(topic)).allTopicNames())
                        .get(topic)
                        .partitions())
                .hasSize(8)
                .allSatisfy(partition -> assertThat(partition.replicas())
                        .extracting(replica -> replica.rack())
                        .containsExactlyInAnyOrder("east", "west"));
    }

    @Test
    void consumerReadsFromTheFollowerInItsRackAndGoesOnWithoutIt() {
        String topic = topicOn(1, 3);
        RawPartition partition = atLeader(topic);
        partition.append(batch("near"));
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                cluster.node(1).address(),
                "client.rack",
                "west",
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                50);
        try (Consumer<String, String> consumer =
                new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(List.of(new TopicPartition(topic, 0)));

            assertThat(next(consumer)).containsExactly("near");
            assertThat(readReplica(consumer)).isEqualTo(3);

            cluster.node(3).stop();
            cluster.topics().awaitIsr(topic, 1);
            partition.append(batch("far"));

            assertThat(next(consumer)).containsExactly("far");
            assertThat(readReplica(consumer)).isEqualTo(-1);
        }
    }

    private static List<String> next(Consumer<String, String> consumer) {
        List<String> values = new ArrayList<>();
        waitFor("a record").pollInterval(Duration.ofMillis(1)).until(() -> {
            consumer.poll(Duration.ofMillis(50)).forEach(record -> values.add(record.value()));
            return !values.isEmpty();
        });
        return values;
    }

    /** The follower that the consumer fetches from, or -1 for the leader. */
    private static Object readReplica(Consumer<?, ?> consumer) {
        return consumer.metrics().values().stream()
                .filter(metric -> metric.metricName().name().equals("preferred-read-replica"))
                .findAny()
                .orElseThrow()
                .metricValue();
    }
}
