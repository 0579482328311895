package io.tideline.integration.operations;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.operations.Operator.ofNode;
import static io.tideline.integration.operations.Operator.ofTopic;
import static io.tideline.integration.operations.Operator.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.harness.history.RecordingWriter;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.TidelineOnly;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.AlterPartitionReassignmentsOptions;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionReplica;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.InvalidReplicaAssignmentException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.LogDirNotFoundException;
import org.apache.kafka.common.errors.NoReassignmentInProgressException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.Test;

class ReassignmentIT extends OnFourNodes {
    /** More than Kafka sends before its throttle bites. */
    private static final int BACKLOG_RECORDS = 3000;

    @Test
    void partitionMovesToOtherNodesAndChangesItsCountWhileItIsWritten() {
        String topic = topicOn(1, 2);
        try (RecordingWriter writer = writer(topic)) {
            writer.writeSteadily(200);
            for (Integer[] target : new Integer[][] {{3, 4}, {3, 4, 1}, {2}}) {
                writer.awaitProgress(5);

                operator.move(topic, target);

                awaitReplicas(topic, target);
                assertThat(partition(topic).leaderId()).isEqualTo(target[0]);
                assertThat(operator.moveOf(topic)).isEmpty();
            }
            writer.awaitProgress(5);
            writer.finish();
            writer.readBack().assertIntact();
        }
        for (int former : List.of(1, 3, 4)) {
            waitFor("node " + former + " to delete its copy")
                    .until(() -> operator.bytesOn(former, topic).isEmpty());
        }
    }

    @Test
    void throttledMoveIsListedAndLetsWritesPassAndCanBeCancelledOrSetFree() {
        String slow = topicOn(2, 1);
        String free = topicOn(1, 2);
        try (RecordingWriter writer = writer(slow);
                RecordingWriter other = writer(free)) {
            writer.write(BACKLOG_RECORDS);
            other.write(BACKLOG_RECORDS);
            operator.set(ofTopic(slow), "leader.replication.throttled.replicas", "*");
            operator.set(ofNode(2), CATCH_UP_RATE, 100);
            operator.awaitSetting(ofNode(2), CATCH_UP_RATE, 100);

            operator.move(slow, 2, 3);
            operator.move(free, 1, 4);
            awaitReplicas(free, 1, 4);
            writer.write(10);

            assertThat(operator.moveOf(slow)).hasValueSatisfying(move -> {
                assertThat(move.replicas()).containsExactly(2, 3, 1);
                assertThat(move.addingReplicas()).containsExactly(3);
                assertThat(move.removingReplicas()).containsExactly(1);
            });

            operator.cancelMove(slow);
            awaitReplicas(slow, 2, 1);
            assertThat(operator.moveOf(slow)).isEmpty();

            operator.move(slow, 4);
            operator.unset(ofNode(2), CATCH_UP_RATE);
            awaitReplicas(slow, 4);
            writer.readBack().assertIntact();
        } finally {
            operator.unset(ofNode(2), CATCH_UP_RATE);
        }
    }

    @Test
    void logFolderShowsTheSizeOfEachReplicaOnItsNode() {
        String topic = topicOn(2, 3);
        MemoryRecords records = batch("x".repeat(5000));
        atLeader(topic).append(records);

        assertThat(operator.bytesOn(2, topic)).contains((long) records.sizeInBytes());
        assertThat(operator.bytesOn(3, topic)).contains((long) records.sizeInBytes());
        assertThat(operator.bytesOn(4, topic)).isEmpty();
        assertThat(result(operator.admin().describeLogDirs(List.of(2)).allDescriptions())
                        .get(2))
                .hasSize(1)
                .allSatisfy((path, folder) -> {
                    assertThat(Path.of(path))
                            .startsWith(cluster.node(2).layout().disk());
                    assertThat(folder.usableBytes().orElseThrow())
                            .isBetween(1L, folder.totalBytes().orElseThrow());
                });
    }

    @Test
    void replicaCannotGoToAFolderThatItsNodeLacks() {
        TopicPartitionReplica replica = new TopicPartitionReplica(topicOn(2), 0, 2);

        assertThatThrownBy(() -> result(operator.admin()
                        .alterReplicaLogDirs(Map.of(replica, "/no/such/folder"))
                        .all()))
                .isInstanceOf(LogDirNotFoundException.class);
    }

    @Test
    void badPlansAreRefusedAndNothingChanges() {
        String topic = topicOn(1, 2);
        MetadataResponsePartition before = partition(topic);
        Optional<NewPartitionReassignment> toOneNode = Optional.of(new NewPartitionReassignment(List.of(3)));

        assertThatThrownBy(() -> operator.move(topic, 1, 77))
                .isInstanceOf(InvalidReplicaAssignmentException.class)
                .hasMessageContaining("77");
        assertThatThrownBy(() -> operator.move(topic, 3, 3))
                .isInstanceOf(InvalidReplicaAssignmentException.class)
                .hasMessageFindingMatch("(node|broker) 3");
        assertThatThrownBy(() -> operator.move("nowhere", 1)).isInstanceOf(UnknownTopicOrPartitionException.class);
        assertThatThrownBy(() -> operator.reassign(new TopicPartition(topic, 1), toOneNode))
                .isInstanceOf(UnknownTopicOrPartitionException.class);
        assertThatThrownBy(() -> operator.cancelMove(topic)).isInstanceOf(NoReassignmentInProgressException.class);
        assertThatThrownBy(() -> result(operator.admin()
                        .alterPartitionReassignments(
                                Map.of(new TopicPartition(topic, 0), toOneNode),
                                new AlterPartitionReassignmentsOptions().allowReplicationFactorChange(false))
                        .all()))
                .isInstanceOf(InvalidReplicationFactorException.class);

        assertThat(operator.moveOf(topic)).isEmpty();
        assertThat(partition(topic)).isEqualTo(before);
    }

    @Test
    @TidelineOnly("Kafka accepts the plan")
    void planWithFewerReplicasThanTheMinimumIsrIsRefused() {
        String topic = topicOn(1, 2);
        operator.set(ofTopic(topic), "min.insync.replicas", 2);

        assertThatThrownBy(() -> operator.move(topic, 1))
                .isInstanceOf(InvalidReplicationFactorException.class)
                .hasMessageContaining("min.insync.replicas");

        assertThat(partition(topic).replicaNodes()).containsExactly(1, 2);
    }

    @Test
    @TidelineOnly("Kafka has other limits")
    void countOfPartitionsCanNeitherFallNorPassTheLimit() {
        String topic = Names.fresh("counted");
        cluster.topics().create(Requests.topic(topic, 2, 1));

        Map.of(1, "already has 2", 10_001, "at most 10000")
                .forEach((count, reason) -> assertThatThrownBy(() -> result(operator.admin()
                                .createPartitions(Map.of(topic, NewPartitions.increaseTo(count)))
                                .all()))
                        .isInstanceOf(InvalidPartitionsException.class)
                        .hasMessageContaining(reason));

        assertThat(cluster.topics().partitions(topic)).hasSize(2);
    }
}
