package io.tideline.coordinator.transaction;

import static io.tideline.protocol.ErrorCode.NONE;
import static io.tideline.protocol.ErrorCode.UNSTABLE_OFFSET_COMMIT;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.CoordinatorNode;
import io.tideline.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopics;
import io.tideline.protocol.message.OffsetFetchResponse.OffsetFetchResponsePartitions;
import io.tideline.protocol.message.OffsetFetchResponse.OffsetFetchResponseTopics;
import io.tideline.protocol.peer.PeerApi;
import io.tideline.protocol.wire.Message;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A group's offsets that are committed in a transaction share its fate. */
class TransactionalOffsetsTest {
    private final CoordinatorNode node = new CoordinatorNode();
    private TestProducer producer;

    @BeforeEach
    void start() {
        node.coordinateTransactions(CoordinatorNode.TRANSACTIONS, 1);
        producer = TestProducer.started(node);
    }

    @Test
    void offsetTakesEffectWithTheCommitAndNotBefore() {
        assertThat(producer.commitOffset(7)).isCompletedWithValue(NONE);
        assertThat(fetch(false).committedOffset()).isEqualTo(-1);
        assertThat(fetch(true).errorCode()).isEqualTo(UNSTABLE_OFFSET_COMMIT.code());

        producer.commit();

        assertThat(fetch(true).committedOffset()).isEqualTo(7);
    }

    @Test
    void abortLeavesTheEarlierOffset() {
        producer.commitOffset(7);
        producer.commit();
        producer.commitOffset(8);

        producer.abort();

        assertThat(fetch(true).committedOffset()).isEqualTo(7);
        node.restart();
        assertThat(fetch(true).committedOffset()).isEqualTo(7);
    }

    @Test
    void pendingOffsetOutlivesItsGroupCoordinator() {
        producer.commitOffset(7);

        node.restart();
        assertThat(fetch(true).errorCode()).isEqualTo(UNSTABLE_OFFSET_COMMIT.code());

        producer.commit();
        assertThat(fetch(true).committedOffset()).isEqualTo(7);
    }

    @Test
    void offsetStaysPendingUntilItsMarkerIsReplicated() {
        producer.commitOffset(7);
        node.holdRequests(PeerApi.WRITE_MARKERS);
        producer.commit();
        node.followerHangs = true;

        node.releaseCalls();
        assertThat(fetch(true).errorCode()).isEqualTo(UNSTABLE_OFFSET_COMMIT.code());

        node.followerHangs = false;
        node.pass(100);
        assertThat(fetch(true).committedOffset()).isEqualTo(7);
    }

    private OffsetFetchResponsePartitions fetch(boolean requireStable) {
        List<OffsetFetchRequestTopics> asked =
                List.of(new OffsetFetchRequestTopics("orders", Message.NO_UUID, List.of(0)));
        List<OffsetFetchResponseTopics> found = new ArrayList<>();
        node.groups.with(
                TestProducer.GROUP,
                coordinator -> found.addAll(coordinator.fetch(TestProducer.GROUP, asked, requireStable)),
                error -> assertThat(error).isEqualTo(NONE));
        return found.get(0).partitions().get(0);
    }
}
