package io.tideline.coordinator.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.state.RebalanceDetail;
import io.tideline.protocol.message.LeaveGroupRequest.MemberIdentity;
import io.tideline.protocol.version.ClusterVersion;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** A coordinator knows what the sentence about a rebalance names, without reading it. */
class RebalanceDetailTest {
    private final CoordinatorNode node = new CoordinatorNode();

    @Test
    void clientsReasonIsKeptApartAcrossAFailover() {
        TestMember member = new TestMember(node);
        TestMember.settle(node, member);
        leave(member.id, "pay-roll is done");

        node.restart();

        assertThat(detail().text()).endsWith("left, saying 'pay-roll is done'.");
        assertThat(detail().topic()).isNull();
        assertThat(detail().redacted()).isEqualTo("Member '" + member.id + "' left.");
    }

    @Test
    void memberWhoseIdReadsLikeAReasonIsNamedInFull() {
        TestConsumer member = new TestConsumer(node, "ann, saying hello");
        TestConsumer.settle(member);

        leave("ann, saying hello", "pay-roll is done");

        assertThat(detail().redacted()).isEqualTo("Member 'ann, saying hello' of client 'client' was removed.");
    }

    @Test
    void topicIsKeptApartAcrossAFailover() {
        TestMember member = new TestMember(node);
        TestMember.settle(node, member);
        node.setPartitions("orders", 3);
        TestMember.settle(node, member);

        node.restart();

        assertIsAbout("orders");
    }

    @Test
    void eachChangeOfATopicThatARegexMatchesIsAboutThatTopic() {
        TestConsumer member = new TestConsumer(node, "ann");
        member.subscribe("pay-.*");
        TestConsumer.settle(member);

        for (int partitions : new int[] {1, 2, 0}) {
            node.setPartitions("pay-roll", partitions);
            TestConsumer.settle(member);
            assertIsAbout("pay-roll");
        }
    }

    @Test
    void sentenceStoredAtClusterVersionOneIsRedactedWhole() {
        node.clusterVersion = ClusterVersion.V1;
        TestMember member = new TestMember(node);
        TestMember.settle(node, member);
        leave(member.id, "pay-roll is done");

        node.clusterVersion = ClusterVersion.V2;
        node.restart();

        assertThat(node.lastRebalance().cause()).isEqualTo("MEMBER_LEFT");
        assertThat(detail().text()).contains("pay-roll");
        assertThat(detail().topic()).isNull();
        assertThat(detail().redacted()).doesNotContain("pay-roll", member.id);
    }

    private void assertIsAbout(String topic) {
        assertThat(detail().text()).contains(topic);
        assertThat(detail().topic()).isEqualTo(topic);
        assertThat(detail().redacted()).doesNotContain(topic);
    }

    private void leave(String memberId, String reason) {
        node.now(coordinator -> coordinator.leave(node.groupId, new MemberIdentity(memberId, null, reason)));
    }

    private RebalanceDetail detail() {
        AtomicReference<RebalanceDetail> found = new AtomicReference<>();
        node.now(coordinator -> coordinator
                .views()
                .lastRebalance(
                        node.groupId,
                        detail -> {
                            found.set(detail);
                            return "";
                        },
                        topic -> true));
        return found.get();
    }
}
