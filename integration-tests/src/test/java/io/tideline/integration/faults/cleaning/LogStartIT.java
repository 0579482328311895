package io.tideline.integration.faults.cleaning;

import static io.tideline.harness.wire.Requests.topicOn;
import static io.tideline.harness.wire.Requests.withConfig;
import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.Batches.idempotentBatch;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.history.TopicReader;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.testkit.TestCluster;
import java.util.List;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TidelineOnly("Kafka does not fsync before it acknowledges, and gives a follower no producer state for deleted records")
class LogStartIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    private static final long PRODUCER = 4711;

    /** The log holds offsets 0 to 5. It is cut inside a batch, between batches, and at its end. */
    @ParameterizedTest
    @ValueSource(longs = {3, 4, 6})
    void followerThatMissedADeletionCatchesUpLeadsAndKnowsARetry(long start, Cluster cluster) {
        List<ClusterNode> nodes = cluster.nodesOtherThan(cluster.controller());
        ClusterNode follower = nodes.get(1);
        CreatableTopic topic = topicOn(Names.fresh("trimmed"), nodes.get(0).id(), follower.id());
        RawPartition partition = RawPartition.create(cluster, withConfig(topic, "min.insync.replicas", "1"));
        cluster.topics().awaitFullIsr(topic.name());
        partition.append(batch("a"));

        follower.kill();
        cluster.topics().awaitIsr(topic.name(), partition.node().id());
        MemoryRecords retried = idempotentBatch(PRODUCER, 0, 0, "b", "c", "d");
        partition.append(retried);
        partition.append(batch("e", "f"));
        assertThat(partition.deleteBefore(start).lowWatermark()).isEqualTo(start);
        cluster.heal();
        cluster.topics().awaitFullIsr(topic.name());

        partition.node().kill();
        assertThat(cluster.topics().leader(topic.name(), 0)).isEqualTo(follower);
        RawPartition survivor = partition.on(follower);

        assertThat(survivor.startOffset()).isEqualTo(start);
        assertThatError(survivor.fetch(start - 1).errorCode()).isEqualTo(Errors.OFFSET_OUT_OF_RANGE);
        assertThat(survivor.append(retried)).isEqualTo(1);
        assertThat(survivor.append(idempotentBatch(PRODUCER, 0, 3, "g"))).isEqualTo(6);
        cluster.heal();
        assertThat(TopicReader.lines(cluster.bootstrapServers(), topic.name()))
                .isEqualTo(List.of("a", "b", "c", "d", "e", "f", "g").subList((int) start, 7));
    }

    @Test
    void deletedRecordsStayDeletedWhenAllNodesLosePower(Cluster cluster, TestCluster kit) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(batch("a", "b", "c"));
        assertThat(partition.deleteBefore(2).lowWatermark()).isEqualTo(2);

        kit.powerCut(1, 2, 3);
        kit.restart(1, 2, 3);
        kit.awaitFullIsr(partition.topic());
        cluster.topics().awaitFullIsr(partition.topic());

        assertThat(TopicReader.lines(cluster.bootstrapServers(), partition.topic()))
                .containsExactly("c");
    }
}
