package io.tideline.coordinator.group;

import static io.tideline.coordinator.group.TestConsumer.settle;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.consumer.GroupSubscriptions;
import io.tideline.coordinator.group.state.RebalanceDetail;
import io.tideline.coordinator.group.state.StoredGroup;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.ConsumerGroupHeartbeatRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a group of the consumer protocol refuses. */
class ConsumerGroupLimitsTest {
    private final CoordinatorNode node = new CoordinatorNode();
    private final TestConsumer ann = new TestConsumer(node, "ann");

    @Test
    void badHeartbeatsChangeNothing() {
        settle(ann);
        TestConsumer bob = new TestConsumer(node, "bob");
        long end = logEnd();

        assertThat(errorOf(ann.request().serverAssignor("sticky"))).isEqualTo(ErrorCode.UNSUPPORTED_ASSIGNOR);
        assertThat(errorOf(ann.request().subscribedTopicRegex("(a"))).isEqualTo(ErrorCode.INVALID_REGULAR_EXPRESSION);
        assertThat(errorOf(bob.request().memberEpoch(1))).isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
        assertThat(List.of(
                        bob.request().memberId(""),
                        bob.request().instanceId(""),
                        bob.request().rebalanceTimeoutMs(-1),
                        bob.request().topicPartitions(null),
                        bob.request().subscribedTopicNames(null).subscribedTopicRegex(null),
                        bob.request().memberId("ann").instanceId("one"),
                        ann.request().memberEpoch(-2),
                        ann.request().memberEpoch(-3)))
                .map(this::errorOf)
                .containsOnly(ErrorCode.INVALID_REQUEST);

        assertThat(logEnd()).isEqualTo(end);
    }

    @Test
    void aSettledMembersHeartbeatWritesNothing() {
        settle(ann);
        long end = logEnd();

        assertThat(ann.ask(ann.request()).assignment()).isNull();
        assertThat(ann.ask(ann.request()).assignment()).as("asked in full").isNotNull();

        assertThat(logEnd()).isEqualTo(end);
    }

    @Test
    void aFullGroupTakesNoMore() {
        IntStream.range(0, 50).forEach(number -> new TestConsumer(node, "m" + number).beat());

        assertThat(ann.beat()).isEqualTo(ErrorCode.GROUP_MAX_SIZE_REACHED);
    }

    @Test
    void aGroupHasOnlySoManyRegexes() {
        for (int number = 0; number < GroupSubscriptions.MAX_WITH_REGEX; number++) {
            TestConsumer other = new TestConsumer(node, "m" + number);
            other.subscribe("r" + number);
            other.beat();
        }

        ann.subscribe("mine");
        assertThat(ann.beat()).isEqualTo(ErrorCode.GROUP_MAX_SIZE_REACHED);
        ann.subscribe("r1");
        assertThat(ann.beat()).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void membersTakeTheNodesMemoryAndGiveItBack() {
        long before = sizeWithOffsetsAlone();
        List<TestConsumer> members = new ArrayList<>();
        for (int number = 0; number < 4; number++) {
            members.add(new TestConsumer(node, "m" + number));
            members.get(number).subscribe("o.*", "x".repeat(25_000));
        }

        assertThat(members)
                .map(TestConsumer::beat)
                .containsExactly(ErrorCode.NONE, ErrorCode.NONE, ErrorCode.NONE, ErrorCode.COORDINATOR_NOT_AVAILABLE);

        members.forEach(TestConsumer::leave);
        assertThat(node.lastRebalance().lastTopics()).containsExactly("orders");
        assertThat(node.sizeBytes()).isEqualTo(before + StoredGroup.BYTES_PER_LAST_TOPIC);
        assertThat(node.now(coordinator ->
                                coordinator.views().lastRebalance(node.groupId, RebalanceDetail::text, topic -> false))
                        .lastTopics())
                .as("for a caller who may not see the topic")
                .isEmpty();

        node.now(coordinator -> {
            coordinator.delete(node.groupId, error -> {});
            return coordinator;
        });
        node.settle();
        assertThat(node.sizeBytes()).isZero();
    }

    @Test
    void withNoMemoryForMorePartitionsAGroupSharesThoseItHad() {
        settle(ann);
        node.setPartitions("orders", 600);
        TestConsumer bob = new TestConsumer(node, "bob");

        settle(ann, bob);

        assertThat(ann.told).hasSize(1);
        assertThat(bob.told).hasSize(1);
    }

    private long sizeWithOffsetsAlone() {
        node.commit(1);
        return node.sizeBytes();
    }

    private ErrorCode errorOf(ConsumerGroupHeartbeatRequest.Builder request) {
        return ErrorCode.of(ann.ask(request).errorCode());
    }

    private long logEnd() {
        return node.leaderOf(InternalTopic.OFFSETS.topicName()).log().state().endOffset();
    }
}
