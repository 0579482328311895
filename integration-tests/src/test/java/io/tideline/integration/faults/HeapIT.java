package io.tideline.integration.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.process.Workspace;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.Batches;
import io.tideline.integration.fixture.Commands;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicResult;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** Three nodes with the heap of a 512 MiB container are given all that they will take, and are then killed. */
@ExtendWith(WorkspaceExtension.class)
@TidelineOnly("It is about Tideline's limits")
@Slow
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class HeapIT {
    private static final int HEAP_MIB = Integer.getInteger("heap.mib", 128);
    private static final int PRODUCERS = Integer.getInteger("heap.producers", 1_600);
    private static final int PARTITIONS = Integer.getInteger("heap.partitions", 100);

    private Cluster cluster;

    @BeforeEach
    void start(Workspace workspace) {
        cluster = Cluster.start(
                new TidelineDistribution("-Xmx%dm -XX:MaxDirectMemorySize=%dm".formatted(HEAP_MIB, 2 * HEAP_MIB)),
                ClusterSpec.ofNodes(3).with("auto.leader.rebalance.enable", false),
                workspace);
    }

    @Test
    void nodesHoldAllTheReplicasThatTheyTakeAndStartAgainWithThem() {
        int limit = (int) TidelineDistribution.metric(cluster.node(1), "tideline_replicas_limit");
        List<String> topics = new ArrayList<>();
        for (int left = limit; left > 0; left -= 2_000) {
            topics.add("full-" + topics.size());
            create(topics.get(topics.size() - 1), Math.min(left, 2_000));
        }
        CreatableTopicResult refusal = cluster.node(1)
                .call(Requests.create(Requests.topic("more", 10_000, 3)), 7, CreateTopicsResponseData.class)
                .topics()
                .find("more");
        assertThat(refusal.errorMessage()).contains("heap");

        // Each leaves nearly a whole block on the heap.
        MemoryRecords batch = Batches.batch("x".repeat(4_000));
        topics.forEach(topic ->
                assertThat(writeEverywhere(topic, leaders(topic), batch)).containsOnly(0L));
        killAndStartAll();

        topics.forEach(topic ->
                assertThat(writeEverywhere(topic, leaders(topic), batch)).containsOnly(1L));
        cluster.requireNoCrash();
    }

    @Test
    void firstProducersRetryIsKnownAfterMoreProducersThanTheHeapHolds() {
        create("shared", PARTITIONS);
        Map<Integer, List<Integer>> leaders = leaders("shared");
        List<Long> ids = Stream.generate(() -> cluster.node(1)
                        .call(
                                new InitProducerIdRequestData().setTransactionalId(null),
                                4,
                                InitProducerIdResponseData.class)
                        .producerId())
                .limit(PRODUCERS)
                .toList();
        for (int i = 0; i < PRODUCERS; i++) {
            assertThat(writeEverywhere("shared", leaders, Batches.idempotentBatch(ids.get(i), 0, 0, "once")))
                    .containsOnly((long) i);
        }

        assertThat(writeEverywhere("shared", leaders, Batches.idempotentBatch(ids.get(0), 0, 0, "once")))
                .containsOnly(0L);
        assertThat(TidelineDistribution.metric(cluster.node(1), "tideline_producers_reads_total"))
                .isPositive();

        killAndStartAll();
        leaders = leaders("shared");
        for (int i = 0; i < PRODUCERS; i++) {
            assertThat(writeEverywhere("shared", leaders, Batches.idempotentBatch(ids.get(i), 0, 0, "once")))
                    .containsOnly((long) i);
            assertThat(writeEverywhere("shared", leaders, Batches.idempotentBatch(ids.get(i), 0, 1, "next")))
                    .containsOnly((long) PRODUCERS + i);
        }
        cluster.requireNoCrash();
    }

    private void create(String topic, int partitions) {
        assertThat(cluster.node(1)
                        .call(Requests.create(Requests.topic(topic, partitions, 3)), 7, CreateTopicsResponseData.class)
                        .topics()
                        .find(topic)
                        .errorCode())
                .isZero();
    }

    private void killAndStartAll() {
        cluster.nodes().forEach(ClusterNode::kill);
        cluster.heal();
        new Commands(cluster.bootstrapServers()).run("cluster health --wait --timeout 3m");
    }

    /** The partitions that each node leads. */
    private Map<Integer, List<Integer>> leaders(String topic) {
        return cluster.topics().partitions(topic).stream()
                .collect(Collectors.groupingBy(
                        MetadataResponsePartition::leaderId,
                        Collectors.mapping(MetadataResponsePartition::partitionIndex, Collectors.toList())));
    }

    /** One request to each leader, with no retry. Returns the offsets. */
    private List<Long> writeEverywhere(String topic, Map<Integer, List<Integer>> leaders, MemoryRecords batch) {
        List<PartitionProduceResponse> answers = new ArrayList<>();
        leaders.forEach((leader, partitions) -> {
            ProduceRequestData request = new ProduceRequestData()
                    .setAcks((short) RawPartition.ACKS_ALL)
                    .setTimeoutMs(60_000);
            request.topicData()
                    .add(new TopicProduceData()
                            .setName(topic)
                            .setPartitionData(partitions.stream()
                                    .map(index -> new PartitionProduceData()
                                            .setIndex(index)
                                            .setRecords(batch))
                                    .toList()));
            cluster.node(leader)
                    .call(request, RawPartition.PRODUCE_VERSION, ProduceResponseData.class)
                    .responses()
                    .forEach(response -> answers.addAll(response.partitionResponses()));
        });
        assertThat(answers).filteredOn(answer -> answer.errorCode() != 0).isEmpty();
        return answers.stream().map(PartitionProduceResponse::baseOffset).toList();
    }
}
