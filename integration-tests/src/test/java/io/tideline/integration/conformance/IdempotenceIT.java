package io.tideline.integration.conformance;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.Batches.idempotentBatch;
import static io.tideline.integration.fixture.Batches.values;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.TidelineOnly;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class IdempotenceIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(Clusters.THREE_NODES);

    private static final long FOREIGN_ID = 1_000_000;

    @Test
    void everyNodeAndVersionHandsOutIdsThatNoOtherDoes(Cluster cluster) {
        List<Long> ids = new ArrayList<>();
        for (ClusterNode node : cluster.nodes()) {
            for (int version = 0; version <= 4; version++) {
                InitProducerIdResponseData response = initProducerId(node, new InitProducerIdRequestData(), version);
                assertThat(response.producerEpoch()).isZero();
                ids.add(response.producerId());
            }
        }

        assertThat(ids).doesNotHaveDuplicates().allMatch(id -> id >= 0);
    }

    @Test
    void producerThatPresentsItsOldIdGetsANewOne(Cluster cluster) {
        long old = newProducer(cluster);
        InitProducerIdRequestData again =
                new InitProducerIdRequestData().setProducerId(old).setProducerEpoch((short) 0);

        InitProducerIdResponseData response = initProducerId(cluster.node(1), again, 4);

        assertThat(response.producerId()).isNotEqualTo(old);
        assertThat(response.producerEpoch()).isZero();
    }

    @Test
    void retryOfAnyOfTheLastFiveBatchesReturnsItsFirstOffset(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        long producer = newProducer(cluster);
        List<MemoryRecords> batches = IntStream.range(0, 6)
                .mapToObj(i -> idempotentBatch(producer, 0, 2 * i, "a", "b"))
                .toList();
        batches.forEach(partition::append);

        assertThat(batches.subList(1, 6)).map(partition::append).containsExactly(2L, 4L, 6L, 8L, 10L);
        assertThatError(partition.produce(batches.get(0)).errorCode()).isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertThat(partition.endOffset()).isEqualTo(12);
    }

    @Test
    void gapInTheSequenceIsRefusedUntilItIsFilled(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        long producer = newProducer(cluster);
        partition.append(idempotentBatch(producer, 0, 0, "first"));
        MemoryRecords third = idempotentBatch(producer, 0, 2, "third");

        assertThatError(partition.produce(third).errorCode()).isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
        partition.append(idempotentBatch(producer, 0, 1, "second"));
        partition.append(third);

        assertThat(values(partition.fetch(0))).containsExactly("first", "second", "third");
    }

    @Test
    void producerFromAnotherClusterMayStartAtAnySequence(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(batch("from someone else"));

        assertThat(partition.append(idempotentBatch(FOREIGN_ID, 0, 4711, "late")))
                .isEqualTo(1);
    }

    @Test
    void sequencesWrapInsideABatchAndBetweenBatches(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(batch("from someone else"));
        long inside = FOREIGN_ID;
        long between = FOREIGN_ID + 1;
        MemoryRecords straddling = idempotentBatch(inside, 0, Integer.MAX_VALUE, "last", "zero");

        assertThat(partition.append(straddling)).isEqualTo(1);
        assertThat(partition.append(idempotentBatch(inside, 0, 1, "one"))).isEqualTo(3);
        assertThat(partition.append(straddling)).isEqualTo(1);

        assertThat(partition.append(idempotentBatch(between, 0, Integer.MAX_VALUE, "last")))
                .isEqualTo(4);
        assertThat(partition.append(idempotentBatch(between, 0, 0, "zero"))).isEqualTo(5);
    }

    @Test
    void newEpochStartsAtSequenceZeroAndFencesTheOld(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        long producer = newProducer(cluster);
        partition.append(idempotentBatch(producer, 0, 0, "old"));

        assertThatError(partition
                        .produce(idempotentBatch(producer, 1, 1, "skipped"))
                        .errorCode())
                .isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
        partition.append(idempotentBatch(producer, 1, 0, "new"));
        assertThatError(partition
                        .produce(idempotentBatch(producer, 0, 1, "fenced"))
                        .errorCode())
                .isEqualTo(Errors.INVALID_PRODUCER_EPOCH);

        assertThat(values(partition.fetch(0))).containsExactly("old", "new");
    }

    @Test
    @TidelineOnly("Kafka takes the second batch")
    void secondBatchOfANewProducerDoesNotOvertakeAFirstThatIsStuckElsewhere(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(batch("from someone else"));
        long producer = newProducer(cluster);
        MemoryRecords first = idempotentBatch(producer, 0, 0, "first");
        MemoryRecords second = idempotentBatch(producer, 0, 1, "second");

        assertThatError(partition.produce(second).errorCode()).isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);

        assertThat(List.of(first, second)).map(partition::append).containsExactly(1L, 2L);
    }

    @Test
    void producerGoesOnWithItsSequencesInANewTopicOfTheSameName(Cluster cluster) {
        long producer = newProducer(cluster);
        String topic = "recreated-" + producer;
        RawPartition old = RawPartition.create(cluster, Requests.topicOn(topic, 1, 2));
        old.append(idempotentBatch(producer, 0, 0, "first"));
        cluster.node(2)
                .call(old.produceRequest(-1, idempotentBatch(producer, 0, 1, "second")), 9, ProduceResponseData.class);
        old.append(idempotentBatch(producer, 0, 1, "second"));

        cluster.topics().delete(topic);
        RawPartition fresh = RawPartition.create(cluster, Requests.topicOn(topic, 2, 1));
        fresh.append(batch("from someone else"));

        assertThat(fresh.append(idempotentBatch(producer, 0, 2, "third"))).isOne();
    }

    private static long newProducer(Cluster cluster) {
        return initProducerId(cluster.node(1), new InitProducerIdRequestData(), 4)
                .producerId();
    }

    /** A node may answer that it is still loading until it has been given its first block of ids. */
    private static InitProducerIdResponseData initProducerId(
            ClusterNode node, InitProducerIdRequestData request, int version) {
        InitProducerIdResponseData response = waitFor(node + " to have producer ids")
                .until(
                        () -> node.call(request.setTransactionalId(null), version, InitProducerIdResponseData.class),
                        reply -> reply.errorCode() != Errors.COORDINATOR_LOAD_IN_PROGRESS.code());
        assertThatError(response.errorCode()).isEqualTo(Errors.NONE);
        return response;
    }
}
