package io.tideline.coordinator.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.state.GroupRecords;
import io.tideline.coordinator.group.state.StoredGroup;
import io.tideline.coordinator.runtime.CoordinatorRecord;
import io.tideline.coordinator.transaction.TransactionCoordinators;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.record.RecordBatchBuilder;
import io.tideline.protocol.record.RecordHeader;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.wire.Versioned;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** No node writes these below their cluster version. If one does, it must not stop each node that loads them. */
class UnknownRecordTest {
    @Test
    void groupWithAnUnknownCauseOfRebalanceIsLoadedWithoutIt() {
        CoordinatorRecord plain = GroupRecords.ofGroup(
                "billing",
                new StoredGroup("consumer", 4, null, null, 5, List.of(), null, List.of()),
                ClusterVersion.NEWEST);
        List<RecordHeader> headers = new ArrayList<>(plain.headers());
        headers.add(new RecordHeader("tideline.rebalance", Versioned.write(0, out -> {
            out.writeString("MOON_ROSE");
            out.writeString("Why.");
            out.writeInt64(6);
        })));
        GroupSamples.Rewriter loaded = new GroupSamples.Rewriter(ClusterVersion.NEWEST);

        GroupSamples.batchOf(new CoordinatorRecord(plain.key(), plain.value(), headers))
                .forEachRecord(loaded::readRecord);

        assertThat(GroupSamples.batchOf(loaded.change).bytes())
                .isEqualTo(GroupSamples.batchOf(plain).bytes());
    }

    @Test
    void unknownTransactionRecordCostsItsCoordinatorAndNotTheNode() {
        CoordinatorNode node = new CoordinatorNode();
        node.setPartitions(InternalTopic.TRANSACTIONS.topicName(), 1);
        assertThat(answerOfANewCoordinator(node)).isEqualTo(ErrorCode.NONE);

        node.leaderOf(InternalTopic.TRANSACTIONS.topicName())
                .append(
                        new RecordBatchBuilder()
                                .add(
                                        0,
                                        Versioned.write(0, out -> out.writeString("till")),
                                        Versioned.write(1999, out -> {}))
                                .build(),
                        true);
        node.settle();

        assertThat(answerOfANewCoordinator(node)).isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(node.commit(7)).isCompletedWithValue(ErrorCode.NONE);
    }

    private static ErrorCode answerOfANewCoordinator(CoordinatorNode node) {
        TransactionCoordinators coordinators = new TransactionCoordinators(
                CoordinatorNode.TRANSACTIONS, node.replicas, node, node.groups, () -> 1, node.life.meters);
        coordinators.onMetadata();
        node.settle();
        AtomicReference<ErrorCode> answer = new AtomicReference<>();
        coordinators.with("till", ready -> answer.set(ErrorCode.NONE), answer::set);
        return answer.get();
    }
}
