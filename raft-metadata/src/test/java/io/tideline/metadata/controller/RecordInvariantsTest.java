package io.tideline.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.records.NodeRecord;
import io.tideline.protocol.PartitionId;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Node 3 is fenced and out of the ISR of a partition on nodes 1 to 3, which node 1 leads. Node 4 has no replica. */
class RecordInvariantsTest {
    private final Cluster cluster = Cluster.of(4);
    private final PartitionId id = cluster.createOn("orders", 1, 2, 3);
    private PartitionMetadata now;

    @BeforeEach
    void dropNodeThree() {
        cluster.fence(3);
        cluster.propose(1, cluster.proposal(id, 1, 2));
        now = cluster.partition(id);
    }

    @Test
    void isrIsLiveReplicasAroundTheLeader() {
        assertBreaks("a leader is not in its ISR", now.next(List.of(2), now.flags()));
        assertBreaks("an ISR is empty", now.next(List.of(), now.flags()));
        assertBreaks("an ISR member is not a replica", now.next(List.of(1, 4), now.flags()));
        assertBreaks("names a replica twice", now.next(List.of(1, 2, 2), now.flags()));
        assertBreaks("a fenced node joined an ISR", now.next(List.of(1, 2, 3), now.flags()));
    }

    @Test
    void newLeaderIsALiveIsrMemberUnderANewEpoch() {
        assertBreaks("within a leader epoch", ledBy(2, now.leaderEpoch()));
        assertBreaks("node epoch is not live", ledBy(3, now.leaderEpoch() + 1));
        cluster.start(3);
        assertBreaks("won a clean election", ledBy(3, now.leaderEpoch() + 1));
    }

    @Test
    void nodeEpochIsGivenOnce() {
        NodeRecord fenced = cluster.image().node(3).orElseThrow().encode();
        NodeRecord live = cluster.image().node(2).orElseThrow().encode();

        assertBreaks(
                "was revived",
                draft -> draft.add(
                        MetadataRecord.newBuilder().setNode(fenced.toBuilder().setFenced(false))));
        assertBreaks(
                "is not the greatest",
                draft -> draft.add(
                        MetadataRecord.newBuilder().setNode(fenced.toBuilder().setEpoch(cluster.epochOf(4)))));
        assertBreaks(
                "its last epoch was live",
                draft -> draft.add(
                        MetadataRecord.newBuilder().setNode(live.toBuilder().setEpoch(100))));
    }

    @Test
    void noRecordDropsAReplicasNodeOrTheLastVoter() {
        assertBreaks("has replicas", draft -> draft.change(3, NodeState.NORMAL.withDuty(NodeState.Duty.RETIRED)));
        assertBreaks(
                "leaves no voter",
                draft -> draft.add(MetadataRecord.newBuilder()
                        .setVoters(cluster.controller
                                .voters()
                                .removing(1, cluster.newId())
                                .encode())));
    }

    @Test
    void controllerRefusesASecondThread() {
        assertThat(CompletableFuture.runAsync(cluster.controller::tick, task -> new Thread(task, "intruder").start()))
                .failsWithin(Duration.ofSeconds(30))
                .withThrowableThat()
                .withMessageContaining("thread intruder used the controller");
    }

    private PartitionMetadata ledBy(int leader, int leaderEpoch) {
        return new PartitionMetadata(
                now.replicas(), List.of(1, leader), leader, leaderEpoch, cluster.epochOf(leader), now.version() + 1);
    }

    private void assertBreaks(String invariant, PartitionMetadata next) {
        assertBreaks(invariant, draft -> draft.change(id, next));
    }

    private void assertBreaks(String invariant, Consumer<DecisionBuilder> decision) {
        assertThatIllegalStateException()
                .isThrownBy(() -> decision.accept(new DecisionBuilder(cluster.image())))
                .withMessageContaining(invariant);
    }
}
