package io.tideline.broker.control;

import static io.tideline.broker.control.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.broker.folder.DataFolder;
import io.tideline.broker.startup.StartupException;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.liveness.StallClock;
import io.tideline.metadata.topic.TopicConfig;
import io.tideline.metadata.topic.TopicLimits;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.replica.IsrProposal;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Nodes that are not voters, around node 1 as the only voter. */
@Execution(ExecutionMode.CONCURRENT)
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class BrokerLifeTest {
    private Path root;
    private TestCluster cluster;

    @BeforeEach
    void listOneVoter(@TempDir Path root) {
        this.root = root;
        cluster = new TestCluster(root, 1);
    }

    @AfterEach
    void stopNodes() {
        cluster.close();
    }

    @Test
    void listenerStartsFromAWholeImageWithItsOwnRegistrationAndThenGetsEveryChange() {
        cluster.foundAndGrow(2);
        cluster.node(2).create("old", 1);
        long earlierEpoch = cluster.node(2).epoch().orElseThrow();
        cluster.stop(cluster.node(2));

        cluster.start(2);
        TestNode node = cluster.node(2);
        Topic orders = node.create("orders", 2);
        node.control
                .deleteTopics(List.of(), List.of(orders.id()), TestCluster.TIMEOUT)
                .join();

        assertThat(node.epochs.get(0).orElse(0)).isGreaterThan(earlierEpoch);
        assertThat(node.folder.history().incarnations()).containsExactly(node.folder.incarnation());
        assertThat(node.changes.get(0).image().topic("old")).isPresent();
        assertThat(node.changes).extracting(ImageChange::whole).containsExactly(true, false, false);
        assertThat(node.changes.get(2).partitions())
                .containsExactly(new PartitionId(orders.id(), 0), new PartitionId(orders.id(), 1))
                .isEqualTo(node.changes.get(1).partitions());
    }

    @Test
    void creationWaitsForEveryLiveNodeButNotForOneThatDies() {
        cluster.foundAndGrow(2, 3);
        cluster.node(3).applied = new CompletableFuture<>();

        var creation = cluster.node(2).startCreating("orders", 3);
        List<TopicOutcome> later = cluster.node(2)
                .control
                .createTopics(List.of(TopicSpec.of("audit", 1, 1)), false, Duration.ofMillis(500))
                .join();
        assertThat(later).hasOnlyElementsOfType(TopicOutcome.Refused.class);
        assertThat(creation).isNotDone();

        cluster.stop(cluster.node(3));
        assertThat(creation.join()).hasOnlyElementsOfType(TopicOutcome.Done.class);
    }

    @Test
    void frozenNodeIsFencedAndRegistersAgainWhenItThaws() {
        cluster.foundAndGrow(2);
        TestNode frozen = cluster.node(2);
        long before = frozen.epoch().orElseThrow();
        frozen.thawed = new CompletableFuture<>();

        cluster.node(1).create("orders", 2);
        eventually()
                .until(() -> cluster.node(1)
                                .meters
                                .get("tideline.nodes.fenced")
                                .gauge()
                                .value()
                        == 1);
        frozen.thawed.complete(null);

        cluster.awaitSettled();
        assertThat(frozen.epochs)
                .containsSubsequence(OptionalLong.of(before), OptionalLong.empty(), OptionalLong.of(before + 1));
    }

    @Test
    void leaderReadsTheOutcomeOfItsProposalFromTheImage() {
        cluster.foundAndGrow(2, 3);
        PartitionId id = new PartitionId(cluster.node(1).create("orders", 1).id(), 0);
        PartitionMetadata before = cluster.node(1).image().partition(id).orElseThrow();
        TestNode leader = cluster.node(before.leader());
        List<Integer> two = before.replicas().subList(0, 2);

        leader.control.proposeIsr(leader.epoch().orElseThrow(), List.of(new IsrProposal(id, 0, 0, two, Map.of())));

        eventually()
                .until(() -> leader.image().partition(id).orElseThrow().isr().equals(two));
    }

    @Test
    void imageOfManyPiecesReachesALateNode() {
        cluster.start(1);
        cluster.pin(1);
        List<TopicSpec> topics = IntStream.range(0, TopicLimits.MAX_TOPICS_PER_REQUEST)
                .mapToObj(i -> TopicSpec.of("topic-" + i, 1, 1))
                .toList();
        cluster.node(1).control.createTopics(topics, false, TestCluster.TIMEOUT).join();

        cluster.start(2);

        assertThat(cluster.node(2).image().topics().size()).isEqualTo(topics.size());
    }

    @Test
    void refusalsCrossThePeerLinkIntact() {
        cluster.start(1);
        TopicSpec noValue =
                new TopicSpec("orders", -1, -1, Map.of(0, List.of(1)), Collections.singletonMap("retention.ms", null));
        ControlPlane control = cluster.node(1).control;

        assertThat(control.createTopics(List.of(noValue), false, TestCluster.TIMEOUT)
                        .join())
                .containsExactly(new TopicOutcome.Refused(
                        "orders", null, TopicConfig.check(noValue.configs(), 1).orElseThrow()));
        assertThat(control.createTopics(Collections.nCopies(10_001, noValue), false, TestCluster.TIMEOUT)
                        .join()
                        .get(0))
                .isInstanceOfSatisfying(
                        TopicOutcome.Refused.class,
                        refused -> assertThat(refused.refusal().message()).contains("Split it up"));
    }

    @Test
    void secondNodeUnderAKnownIdStopsAndLeavesTheFirstAlone() {
        cluster.foundAndGrow(2);
        OptionalLong epoch = cluster.node(2).epoch();

        cluster.launch(2, root.resolve("other"), TestCluster.freeEndpoint())
                .assertStops("already running on another data folder");

        cluster.node(2).create("orders", 1);
        assertThat(cluster.node(2).epochs).containsOnly(epoch);
    }

    @Test
    void nodeOfAnotherClusterStopsBeforeItSeesAnImage() throws IOException {
        cluster.start(1);
        try (DataFolder folder = DataFolder.open(cluster.folderOf(2), 2)) {
            folder.joinCluster("elsewhere");
        }

        cluster.launch(2).assertStops("belongs to cluster 'elsewhere'");
    }

    @Test
    void failedListenerStopsTheNode() {
        cluster.start(1);
        IOException cause = new IOException("disk failed");
        cluster.node(1).applied = CompletableFuture.failedFuture(cause);

        cluster.node(1).startCreating("orders", 1);

        assertThat(cluster.node(1).fatal.join()).isSameAs(cause);
    }

    @Test
    void portInUseIsReportedAtOnceThoughTheOtherVotersAreNotUp() throws IOException {
        try (TestCluster three = new TestCluster(root, 3)) {
            assertCannotListen(three, three.peerEndpoint(1), "'peer.listener'");
            assertCannotListen(three, three.raftEndpoint(1), "'raft.listener'");
        }
    }

    @Test
    void nodeWhoseDiskStallsIsFencedAndStaysOutUntilItMoves() {
        cluster.foundAndGrow(2);
        TestNode sick = cluster.node(2);
        sick.diskProgress = 7;
        eventually().until(() -> sick.epoch().isEmpty());
        cluster.node(1).create("orders", 1);
        assertThat(cluster.node(1).image().isLive(2)).isFalse();

        sick.diskProgress = StallClock.IDLE;
        cluster.awaitSettled();
        assertThat(sick.image().node(2).orElseThrow().steady()).isFalse();
    }

    private static void assertCannotListen(TestCluster cluster, Endpoint taken, String setting) throws IOException {
        try (ServerSocket squatter = new ServerSocket(taken.port(), 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(() -> cluster.launch(1))
                    .isInstanceOf(StartupException.class)
                    .hasMessageContainingAll(setting, ":" + squatter.getLocalPort());
        }
    }
}
