package io.tideline.broker.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.broker.api.InternalTopicCreator;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.protocol.ErrorCode;
import java.nio.file.Path;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OffsetsTopicCreationTest {
    private TestCluster cluster;

    @BeforeEach
    void startTwoNodes(@TempDir Path root) {
        cluster = new TestCluster(root, 1);
        cluster.foundAndGrow(2);
    }

    @AfterEach
    void stopNodes() {
        cluster.close();
    }

    @Test
    void callersShareTheCallUnderWayAndALaterOneAsksAgain() {
        TestNode node = cluster.node(2);
        InternalTopicCreator creator = new InternalTopicCreator(
                node.control, InternalTopic.OFFSETS, 5, OptionalInt.empty(), OptionalInt.empty());
        node.applied = new CompletableFuture<>();

        CompletableFuture<TopicOutcome> first = creator.create();
        creator.create().cancel(false);
        CompletableFuture<TopicOutcome> third = creator.create();
        node.applied.complete(null);

        assertThat(third.join()).isSameAs(first.join());
        assertThat(creator.create().join())
                .isInstanceOf(TopicOutcome.Refused.class)
                .isNotSameAs(first.join());
    }

    @Test
    void replicaCountIsKeptEvenWhereTheClusterIsTooSmallForIt() {
        ControlPlane control = cluster.node(2).control;

        TopicOutcome tooMany = control.createInternalTopic(
                        InternalTopic.OFFSETS.definition(), 5, OptionalInt.of(3), TestCluster.TIMEOUT)
                .join();
        TopicOutcome fitted = control.createInternalTopic(
                        InternalTopic.OFFSETS.definition(), 5, OptionalInt.empty(), TestCluster.TIMEOUT)
                .join();

        assertThat(((TopicOutcome.Refused) tooMany).refusal().error()).isEqualTo(ErrorCode.INVALID_REPLICATION_FACTOR);
        assertThat(((TopicOutcome.Done) fitted).replicas()).isEqualTo(2);
        assertThat(cluster.node(1).topic(InternalTopic.OFFSETS.topicName()).partitions())
                .hasSize(5);
    }
}
