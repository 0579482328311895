package io.tideline.integration.faults;

import static io.tideline.harness.wire.Requests.topic;
import static io.tideline.harness.wire.Requests.withConfig;
import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.Batches.idempotentBatch;
import static io.tideline.integration.fixture.Batches.recordsOf;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static io.tideline.integration.fixture.RawPartition.only;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.history.RecordingWriter;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FailoverIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.ofProcesses(ClusterSpec.ofNodes(3));

    private static final int RECORDS_PER_SECOND = 2000;

    @Test
    void acknowledgedRecordsOutliveALeaderKilledUnderLoad(Cluster cluster) {
        ClusterNode victim = cluster.nodesOtherThan(cluster.controller()).get(0);

        killUnderLoadAndReadBack(cluster, victim);
    }

    @Test
    void acknowledgedRecordsOutliveAControllerKilledUnderLoad(Cluster cluster) {
        ClusterNode victim = cluster.controller();

        killUnderLoadAndReadBack(cluster, victim);
    }

    @Test
    void newLeaderRecognisesARetryThatTheOldOneHadStored(Cluster cluster) {
        Pair pair = Pair.create(cluster, 1);
        List<MemoryRecords> batches = IntStream.range(0, 5)
                .mapToObj(i -> idempotentBatch(4711, 0, i, "record " + i))
                .toList();
        batches.forEach(pair.partition()::append);

        RawPartition successor = pair.failOver(cluster);

        assertThat(batches).map(successor::append).containsExactly(0L, 1L, 2L, 3L, 4L);
        assertThat(successor.append(idempotentBatch(4711, 0, 5, "next"))).isEqualTo(5);
    }

    @Test
    void newLeaderTellsWhereEachEpochEndsAndFencesTheOldOne(Cluster cluster) {
        Pair pair = Pair.create(cluster, 1);
        int oldEpoch = cluster.topics().partitions(pair.topic()).get(0).leaderEpoch();
        pair.partition().append(batch("a", "b"));

        RawPartition successor = pair.failOver(cluster);
        int newEpoch = cluster.topics().partitions(pair.topic()).get(0).leaderEpoch();
        assertThat(successor.endOfEpoch(newEpoch, 4).endOffset())
                .as("an epoch with no record yet")
                .isEqualTo(2);
        successor.append(batch("c"));

        assertThat(successor.endOfEpoch(oldEpoch, 4).endOffset()).isEqualTo(2);
        assertThat(successor.endOfEpoch(oldEpoch, 4).leaderEpoch()).isEqualTo(oldEpoch);
        assertThat(successor.endOfEpoch(newEpoch, 4).endOffset()).isEqualTo(3);
        assertThat(successor.endOfEpoch(newEpoch + 1, 4).endOffset()).isEqualTo(-1);
        assertThat(recordsOf(successor.fetch(0)).batches())
                .map(RecordBatch::partitionLeaderEpoch)
                .containsExactly(oldEpoch, newEpoch);

        FetchRequestData stale = successor.fetchRequest(0);
        only(stale).setCurrentLeaderEpoch(oldEpoch);
        PartitionData fenced = successor.fetch(stale);
        assertThatError(fenced.errorCode()).isEqualTo(Errors.FENCED_LEADER_EPOCH);
        assertThat(fenced.currentLeader().leaderEpoch()).isEqualTo(newEpoch);
    }

    private static void killUnderLoadAndReadBack(Cluster cluster, ClusterNode victim) {
        String topic = Names.fresh("orders");
        cluster.topics().create(withConfig(topic(topic, 6, 3), "min.insync.replicas", "2"));
        assertThat(cluster.topics().partitions(topic)).anyMatch(partition -> partition.leaderId() == victim.id());

        try (RecordingWriter writer = new RecordingWriter(cluster.bootstrapServers(), topic)) {
            writer.writeSteadily(RECORDS_PER_SECOND);
            writer.awaitProgress(RECORDS_PER_SECOND);

            victim.kill();
            writer.awaitProgress(RECORDS_PER_SECOND);
            assertThat(cluster.controller()).isNotEqualTo(victim);

            cluster.heal();
            cluster.topics().awaitFullIsr(topic);
            writer.finish();

            writer.readBack().assertIntact();
        }
    }
}
