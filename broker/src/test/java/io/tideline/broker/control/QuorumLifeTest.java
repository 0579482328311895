package io.tideline.broker.control;

import static io.tideline.broker.control.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.image.Topic;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.protocol.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Three voters, from their founding through the loss of one, two and all of them. */
@Execution(ExecutionMode.CONCURRENT)
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class QuorumLifeTest {
    private TestCluster cluster;

    @BeforeEach
    void listThreeVoters(@TempDir Path root) {
        cluster = new TestCluster(root, 3);
    }

    @AfterEach
    void stopNodes() {
        cluster.close();
    }

    @Test
    void topicAskedForBeforeTheFoundingGetsThreeReplicasAndEvenLeaders() {
        TestNode first = cluster.launch(1);
        var creation = first.startCreating("orders", 6);

        cluster.start(2, 3);

        assertThat(creation.join()).hasOnlyElementsOfType(TopicOutcome.Done.class);
        for (TestNode node : cluster.nodes()) {
            assertThat(node.image().clusterId())
                    .matches("[A-Za-z0-9_-]{22}")
                    .isEqualTo(first.folder.clusterId().orElseThrow());
            assertThat(node.topic("orders").partitions())
                    .allSatisfy(partition -> assertThat(partition.isr()).hasSize(3));
            assertThat(node.image().load(node.id).leading()).isEqualTo(2);
        }
    }

    @Test
    void survivorsTakeOverFromAControllerAndItComesBackAsAVoter() {
        cluster.start(1, 2, 3);
        TestNode old = cluster.controller();
        TestNode survivor = cluster.followers().get(0);
        survivor.create("orders", 6);

        cluster.stop(old);
        Topic audit = survivor.create("audit", 1);

        assertThat(audit.partitions().get(0).replicas()).hasSize(3);
        assertThat(survivor.image().isLive(old.id)).isFalse();
        assertThat(survivor.image().load(survivor.id).leading()).isBetween(3, 4);
        assertThat(cluster.controller()
                        .meters
                        .counter("tideline.controller.elections")
                        .count())
                .isEqualTo(2);

        cluster.start(old.id);
        cluster.stop(survivor);
        cluster.node(old.id).create("needs-its-vote", 1);
    }

    @Test
    void creationCaughtByAControllerChangeReportsItsOwnSuccess() {
        cluster.start(1, 2, 3);
        TestNode old = cluster.controller();
        TestNode asker = cluster.followers().get(0);
        old.applied = new CompletableFuture<>();
        var creation = asker.startCreating("orders", 1);
        eventually().until(() -> asker.image().topic("orders").isPresent());
        assertThat(creation).isNotDone();

        cluster.stop(old);

        assertThat(creation.join()).containsExactly(asker.topic("orders").summary());
    }

    @Test
    void restartNeedsOnlyAMajorityEvenOnNewPorts() {
        cluster.start(1, 2, 3);
        UUID orders = cluster.node(1).create("orders", 3).id();
        cluster.stopAll();
        cluster.changeAllPorts();

        cluster.start(2, 3);
        assertThat(cluster.node(2).topic("orders").id()).isEqualTo(orders);

        cluster.start(1);
        cluster.stop(cluster.node(2));
        cluster.node(1).create("needs-its-vote", 1);
    }

    @Test
    void nodeKeepsItsEpochWithoutAQuorumAndItsCallsTimeOut() {
        cluster.start(1, 2, 3, 4);
        TestNode broker = cluster.node(4);
        OptionalLong epoch = broker.epoch();
        List<TestNode> voters =
                cluster.followers().stream().filter(node -> node != broker).toList();

        voters.forEach(cluster::stop);
        eventually().until(() -> broker.control.controllerId() == -1);
        List<TopicOutcome> outcomes = broker.control
                .deleteTopics(List.of("orders"), List.of(), Duration.ofMillis(100))
                .join();

        assertThat(outcomes)
                .singleElement()
                .isInstanceOfSatisfying(
                        TopicOutcome.Refused.class,
                        refused -> assertThat(refused.refusal().error()).isEqualTo(ErrorCode.REQUEST_TIMED_OUT));
        cluster.start(voters.get(0).id);
        assertThat(broker.epochs).containsOnly(epoch);
    }

    @Test
    void voterOnAForeignFolderStopsAndTheOthersGoOn(@TempDir Path elsewhere) throws IOException {
        cluster.start(1, 2, 3);
        cluster.stop(cluster.node(3));

        try (TestCluster other = new TestCluster(elsewhere, 3)) {
            other.start(1, 2, 3);
        }
        TestNode foreign = cluster.launch(3, elsewhere.resolve("node3"), cluster.peerEndpoint(3));
        foreign.assertStops("not to the voters' cluster");
        cluster.stop(foreign);

        cluster.node(1).create("orders", 1);
    }
}
