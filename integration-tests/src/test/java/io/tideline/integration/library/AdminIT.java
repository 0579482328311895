package io.tideline.integration.library;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.client.ConfigAdmin;
import io.tideline.client.Consumer;
import io.tideline.client.GroupAdmin;
import io.tideline.client.NewTopic;
import io.tideline.client.NodeAdmin;
import io.tideline.client.OffsetReset;
import io.tideline.client.Producer;
import io.tideline.client.RefusedException;
import io.tideline.client.TopicAdmin;
import io.tideline.client.TopicPartition;
import io.tideline.client.UnknownTopicException;
import io.tideline.client.VoterAdmin;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class AdminIT extends WithLibrary {
    @Test
    void topicIsCreatedAlteredGrownAndDeleted() {
        admin.topics()
                .create(NewTopic.named(topic).withPartitions(2).withReplicas(3).withConfig("retention.ms", "60000"))
                .join();

        eventually(() -> assertThat(admin.topics().describe(topic).join().partitions())
                .hasSize(2)
                .allSatisfy(partition -> {
                    assertThat(partition.inSync()).containsExactlyInAnyOrder(1, 2, 3);
                    assertThat(partition.leader()).hasValue(partition.preferredLeader());
                }));
        eventually(() -> assertThat(setForTopic()).isEqualTo(Map.of("retention.ms", "60000")));
        assertThat(errorOf(admin.topics().create(NewTopic.named(topic)))).isEqualTo("TOPIC_ALREADY_EXISTS");

        admin.configs()
                .alterTopic(topic, Map.of("max.message.bytes", "5000"), List.of("retention.ms"))
                .join();
        eventually(() -> assertThat(setForTopic()).isEqualTo(Map.of("max.message.bytes", "5000")));
        assertThat(errorOf(admin.configs().alterTopic(topic, Map.of("retention.ms", "soon"), List.of())))
                .isEqualTo("INVALID_CONFIG");

        admin.topics().grow(topic, 3).join();
        eventually(() -> assertThat(admin.topics().describe(topic).join().topicPartitions())
                .endsWith(partition(2)));
        assertThat(errorOf(admin.topics().grow(topic, 2))).isEqualTo("INVALID_PARTITIONS");

        admin.topics().delete(topic).join();
        eventually(() -> assertThat(admin.topics().list().join())
                .extracting(TopicAdmin.Topic::name)
                .doesNotContain(topic));
    }

    @Test
    void everyCallOnAnUnknownTopicSuggestsANearName() {
        createTopic(1);
        String slip = topic + "x";
        TopicPartition missing = new TopicPartition(slip, 0);

        assertThat(List.of(
                        admin.topics().describe(slip),
                        admin.topics().grow(slip, 2),
                        admin.topics().delete(slip),
                        admin.configs().ofTopic(slip),
                        admin.configs().alterTopic(slip, Map.of("retention.ms", "1"), List.of()),
                        admin.partitions().endOffsets(List.of(missing)),
                        admin.partitions().move(missing, List.of(1)),
                        admin.groups().setOffsets(group, Map.of(missing, 0L))))
                .allSatisfy(call -> assertThat(failureOf(call))
                        .isInstanceOf(UnknownTopicException.class)
                        .hasMessageEndingWith("Did you mean '%s'?", topic));
        assertThat(failureOf(admin.partitions().endOffsets(List.of(partition(1)))))
                .hasMessageContaining("has no partition 1");
    }

    @Test
    void offsetsComeFromEachLeader() {
        createTopic(3);
        write(0, "a", "b");
        write(2, "c");
        List<TopicPartition> all = List.of(partition(0), partition(1), partition(2));

        assertThat(admin.partitions().endOffsets(all).join().values()).containsExactly(2L, 0L, 1L);
        assertThat(admin.partitions().startOffsets(all).join().values()).containsExactly(0L, 0L, 0L);
        assertThat(admin.partitions().offsetsAt(all, Instant.EPOCH).join().values())
                .containsExactly(0L, 0L, 0L);
        assertThat(admin.partitions()
                        .offsetsAt(all, Instant.now().plusSeconds(60))
                        .join()
                        .values())
                .containsExactly(2L, 0L, 1L);
    }

    @Test
    void groupIsDescribedAndCanBeResetOrDeletedOnlyWhenEmpty() {
        createTopic(2);
        write(0, "a");
        Consumer<String, String> consumer =
                consumer().group(group).manualCommit().build();
        consumer.subscribe(topic);
        take(consumer, 1);

        GroupAdmin.Group described = admin.groups().describe(group).join();
        assertThat(described.assignor()).isEqualTo("range");
        assertThat(described.members())
                .singleElement()
                .extracting(GroupAdmin.Member::assignment)
                .isEqualTo(List.of(partition(0), partition(1)));
        assertThat(described.lastRebalance().map(GroupAdmin.Rebalance::cause))
                .isEqualTo(Optional.of("MEMBER_JOINED").filter(any -> ClusterExtension.runsTideline()));
        eventually(() ->
                assertThat(admin.groups().list().join()).contains(new GroupAdmin.Listing(group, "Stable", "consumer")));
        assertThat(failureOf(admin.groups().setOffsets(group, Map.of(partition(0), 0L))))
                .hasMessageContaining("has members");
        assertThat(errorOf(admin.groups().delete(group))).isEqualTo("NON_EMPTY_GROUP");
        assertThat(failureOf(admin.groups().describe(group + "x")))
                .hasMessage("There is no group '%sx'. Did you mean '%s'?", group, group);

        consumer.close();
        admin.groups()
                .setOffsets(group, Map.of(partition(0), 1L, partition(1), 0L))
                .join();
        admin.groups().deleteOffsets(group, List.of(partition(1))).join();
        assertThat(admin.groups().offsets(group).join()).isEqualTo(Map.of(partition(0), 1L));
        admin.groups().delete(group).join();
        assertThat(errorOf(admin.groups().delete(group))).isEqualTo("GROUP_ID_NOT_FOUND");
    }

    @Test
    void partitionIsMovedAndGivenToItsPreferredLeaderUnderAProducerAndAConsumer() {
        cluster.topics().create(Requests.topicOn(topic, 1, 2));
        Producer<String, String> producer = producer().build();
        Consumer<String, String> consumer =
                consumer().offsetReset(OffsetReset.FAIL).build();
        consumer.assign(List.of(partition(0)));
        consumer.seek(partition(0), 0);
        producer.send(topic, "before");
        assertThat(values(consumer, 1)).containsExactly("before");

        admin.partitions().move(partition(0), List.of(3, 1)).join();
        waitFor("the move")
                .until(() -> admin.partitions().moves().join().isEmpty()
                        && described().replicas().equals(List.of(3, 1)));
        assertThat(admin.partitions()
                        .electPreferredLeaders(List.of(partition(0)))
                        .join()
                        .failed())
                .isEmpty();

        eventually(() -> assertThat(described().leader()).hasValue(3));
        producer.send(topic, "after");
        assertThat(values(consumer, 1)).containsExactly("after");
        assertThat(errorOf(admin.partitions().cancelMove(partition(0)))).isEqualTo("NO_REASSIGNMENT_IN_PROGRESS");
        assertThat(errorOf(admin.partitions().move(partition(0), List.of(1, 9))))
                .isEqualTo("INVALID_REPLICA_ASSIGNMENT");
    }

    @Test
    void nodesAndVotersAreDescribedAndKafkaRefusesWhatItLacks() {
        NodeAdmin.Cluster described = admin.nodes().describeCluster().join();

        assertThat(described.nodes())
                .extracting(NodeAdmin.Node::address)
                .isEqualTo(cluster.nodes().stream().map(ClusterNode::address).toList());
        assertThat(described.tideline()).isEqualTo(ClusterExtension.runsTideline());
        assertThat(admin.voters().describe().join().voters())
                .extracting(VoterAdmin.Follower::id)
                .containsExactly(1, 2, 3);
        assertThat(admin.configs().ofNode(2).join())
                .contains(new ConfigAdmin.Config("node.id", "2", ConfigAdmin.Source.FILE));
        if (described.tideline()) {
            assertThat(admin.nodes().describeBalance().join().nodes())
                    .hasSize(3)
                    .allMatch(node -> node.live() && node.duty() == NodeAdmin.Duty.NORMAL);
        } else {
            assertThat(errorOf(admin.nodes().setBalancing(false))).isEqualTo("UNSUPPORTED_VERSION");
        }
    }

    private TopicAdmin.Partition described() {
        return admin.topics().describe(topic).join().partitions().get(0);
    }

    private Map<String, String> setForTopic() {
        return admin.configs().ofTopic(topic).join().stream()
                .filter(config -> config.source() == ConfigAdmin.Source.TOPIC)
                .collect(Collectors.toMap(ConfigAdmin.Config::name, ConfigAdmin.Config::value));
    }

    /** Kafka's brokers learn of a change after it has been acknowledged. Tideline's have to know at once. */
    private static void eventually(Runnable assertion) {
        if (ClusterExtension.runsTideline()) {
            assertion.run();
        } else {
            waitFor("every broker to know")
                    .ignoreException(CompletionException.class)
                    .untilAsserted(assertion::run);
        }
    }

    private static String errorOf(CompletableFuture<?> call) {
        return ((RefusedException) failureOf(call)).errorName();
    }
}
