package io.tideline.coordinator.group;

import static io.tideline.coordinator.group.TestConsumer.settle;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.log.fake.Batches;
import io.tideline.log.replication.Leader;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.ConsumerGroupHeartbeatResponse;
import io.tideline.protocol.message.ListGroupsResponse.ListedGroup;
import io.tideline.protocol.message.OffsetDeleteRequest;
import io.tideline.protocol.message.OffsetDeleteRequest.OffsetDeleteRequestPartition;
import io.tideline.protocol.message.OffsetDeleteRequest.OffsetDeleteRequestTopic;
import io.tideline.protocol.message.OffsetDeleteResponse;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A group is one group, with one set of offsets, whichever protocol its members speak. */
class ProtocolSwitchTest {
    private final CoordinatorNode node = new CoordinatorNode();
    private final TestMember classic = new TestMember(node);
    private final TestConsumer consumer = new TestConsumer(node, "ann");

    @Test
    void aGroupChangesProtocolOnlyWhileEmptyAndKeepsItsOffsets() {
        TestMember.settle(node, classic);
        classic.commit(5);
        ConsumerGroupHeartbeatResponse refusal = consumer.ask(consumer.request());
        assertThat(refusal.errorCode()).isEqualTo(ErrorCode.GROUP_ID_NOT_FOUND.code());
        assertThat(refusal.errorMessage()).contains("stop them all");

        classic.leave();
        settle(consumer);
        node.restart();
        assertThat(listing()).isEqualTo(new ListedGroup("readers", "consumer", "Stable", "consumer"));
        assertThat(consumer.epoch).isGreaterThan(classic.generation);
        assertThat(node.committed()).isEqualTo(5);
        assertThat(classic.commit(4)).isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
        assertThat(new TestMember(node).joinError()).isEqualTo(ErrorCode.INCONSISTENT_GROUP_PROTOCOL);

        consumer.commit(consumer.epoch, 6);
        consumer.leave();
        TestMember.settle(node, new TestMember(node));
        assertThat(listing().groupType()).isEqualTo("classic");
        node.restart();
        assertThat(listing()).isEqualTo(new ListedGroup("readers", "consumer", "Stable", "classic"));
        assertThat(node.committed()).isEqualTo(6);
        assertThat(consumer.beat()).isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
    }

    @Test
    void neitherTheGroupNorASubscribedOffsetIsDeletedUnderAMember() {
        consumer.subscribe("ord.*");
        settle(consumer);
        consumer.commit(consumer.epoch, 5);
        OffsetDeleteRequest request = new OffsetDeleteRequest(
                node.groupId,
                List.of(new OffsetDeleteRequestTopic("orders", List.of(new OffsetDeleteRequestPartition(0)))));

        OffsetDeleteResponse response = node.<OffsetDeleteResponse>ask(
                        (coordinator, reply) -> coordinator.deleteOffsets(request, reply))
                .join();

        assertThat(response.topics().get(0).partitions().get(0).errorCode())
                .isEqualTo(ErrorCode.GROUP_SUBSCRIBED_TO_TOPIC.code());
        assertThat(deleteGroup()).isEqualTo(ErrorCode.NON_EMPTY_GROUP);
        consumer.leave();
        assertThat(deleteGroup()).isEqualTo(ErrorCode.NONE);
        node.restart();
        assertThat(node.groups.list().orElseThrow()).isEmpty();
    }

    @Test
    void offsetsExpireOnlyOnceTheLastMemberHasLongBeenGone() {
        settle(consumer);
        consumer.commit(consumer.epoch, 1);
        Leader orders = node.leaderOf("orders");
        orders.append(Batches.of("first", "second", "third"), true);
        node.settle();
        orders.deleteBelow(2, outcome -> {});
        for (int beats = 0; beats < 16; beats++) {
            node.pass(5_000);
            consumer.beat();
        }
        consumer.leave();
        node.pass(CoordinatorNode.OFFSETS_RETENTION.toMillis() - 1_000);
        assertThat(node.committed()).isOne();

        node.pass(21_000);

        assertThat(node.groups.list().orElseThrow()).isEmpty();
    }

    @Test
    void aTransactionIsRefusedForAPartitionThatHasMovedOn() {
        settle(consumer);
        int alone = consumer.epoch;
        settle(consumer, new TestConsumer(node, "bob"));

        assertThat(consumer.commitInTransaction(alone, 1)).as("now Bob's").isEqualTo(ErrorCode.STALE_MEMBER_EPOCH);
        assertThat(consumer.commitInTransaction(alone, 0)).as("still hers").isEqualTo(ErrorCode.NONE);
        assertThat(new TestConsumer(node, "cat").commitInTransaction(consumer.epoch, 0))
                .isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
    }

    private ErrorCode deleteGroup() {
        return node.<ErrorCode>ask((coordinator, reply) -> coordinator.delete(node.groupId, reply))
                .join();
    }

    private ListedGroup listing() {
        return node.groups.list().orElseThrow().get(0);
    }
}
