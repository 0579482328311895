package io.tideline.integration.conformance;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.RawTransaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.DescribeProducersRequestData;
import org.apache.kafka.common.message.DescribeProducersResponseData;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData;
import org.apache.kafka.common.message.ListConfigResourcesRequestData;
import org.apache.kafka.common.message.ListConfigResourcesResponseData;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.message.ListTransactionsResponseData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the newest versions of APIs add, and the APIs that only tools use. */
class NewestVersionsIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(Clusters.THREE_NODES);

    @Test
    void produceByIdDoesNotReachAnotherTopicOfTheSameName(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);

        assertThatError(produceById(partition, partition.topicId())).isEqualTo(Errors.NONE);
        assertThatError(produceById(partition, Uuid.randomUuid())).isEqualTo(Errors.UNKNOWN_TOPIC_ID);
        assertThat(partition.endOffset()).isOne();
    }

    @Test
    void offsetsAreCommittedAndFetchedById(Cluster cluster) {
        Uuid known = RawPartition.create(cluster).topicId();
        Uuid unknown = Uuid.randomUuid();
        String group = Names.fresh("by-id");
        ClusterNode coordinator = RawGroup.find(cluster, group).node();
        OffsetCommitRequestData commit = new OffsetCommitRequestData()
                .setGroupId(group)
                .setTopics(Stream.of(known, unknown)
                        .map(id -> new OffsetCommitRequestData.OffsetCommitRequestTopic()
                                .setTopicId(id)
                                .setPartitions(List.of(new OffsetCommitRequestData.OffsetCommitRequestPartition()
                                        .setCommittedOffset(7))))
                        .toList());

        waitFor("the commit")
                .untilAsserted(() -> assertThat(coordinator
                                .call(commit, 10, OffsetCommitResponseData.class)
                                .topics())
                        .map(topic -> Map.entry(
                                topic.topicId(),
                                Errors.forCode(topic.partitions().get(0).errorCode())))
                        .containsExactlyInAnyOrder(
                                Map.entry(known, Errors.NONE), Map.entry(unknown, Errors.UNKNOWN_TOPIC_ID)));

        assertThat(fetchById(coordinator, group, null)).containsExactly(known + " 7 NONE");
        assertThat(fetchById(coordinator, group, List.of(known, unknown)))
                .containsExactlyInAnyOrder(known + " 7 NONE", unknown + " -1 UNKNOWN_TOPIC_ID");
        DescribeGroupsRequestData absent = new DescribeGroupsRequestData().setGroups(List.of(Names.fresh("absent")));
        waitFor("an unknown group to be an error")
                .untilAsserted(() -> assertThatError(
                                RawGroup.find(cluster, absent.groups().get(0))
                                        .node()
                                        .call(absent, 6, DescribeGroupsResponseData.class)
                                        .groups()
                                        .get(0)
                                        .errorCode())
                        .isEqualTo(Errors.GROUP_ID_NOT_FOUND));
    }

    @Test
    void withNoRemoteStorageEveryOffsetIsLocal(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(batch("a", "b"));
        partition.deleteBefore(1);

        assertThat(List.of(-4L, -5L, -6L))
                .map(time -> partition.listOffset(time, 11).offset())
                .containsExactly(1L, -1L, -1L);
        assertThatError(partition.listOffset(-6, 10).errorCode()).isEqualTo(Errors.UNSUPPORTED_VERSION);
    }

    @Test
    void clientThatMeantAnotherNodeOrClusterIsToldToBootstrapAgain(Cluster cluster) {
        String id = cluster.node(1)
                .call(Requests.metadata(), 12, MetadataResponseData.class)
                .clusterId();
        BiFunction<String, Integer, Errors> greet = (clusterId, nodeId) -> Errors.forCode(cluster.node(1)
                .call(
                        new ApiVersionsRequestData()
                                .setClientSoftwareName("test")
                                .setClientSoftwareVersion("1")
                                .setClusterId(clusterId)
                                .setNodeId(nodeId),
                        5,
                        ApiVersionsResponseData.class)
                .errorCode());

        assertThat(List.of(
                        greet.apply(null, -1),
                        greet.apply(id, 1),
                        greet.apply(id, 2),
                        greet.apply("other", 1),
                        greet.apply(id, -1),
                        greet.apply(null, 1)))
                .containsExactly(
                        Errors.NONE,
                        Errors.NONE,
                        Errors.REBOOTSTRAP_REQUIRED,
                        Errors.REBOOTSTRAP_REQUIRED,
                        Errors.INVALID_REQUEST,
                        Errors.INVALID_REQUEST);
    }

    @Test
    void partitionsAreDescribedAPageAtATimeInOrderOfName(Cluster cluster) {
        String stem = Names.fresh("paged");
        cluster.topics().create(Requests.topic(stem + "-a", 3, 1));
        cluster.topics().create(Requests.topic(stem + "-b", 1, 1));
        cluster.topics().create(Requests.topic(stem + "-d", 1, 1));
        DescribeTopicPartitionsRequestData request = new DescribeTopicPartitionsRequestData()
                .setResponsePartitionLimit(2)
                .setTopics(Stream.of("-d", "-c", "-a", "-b")
                        .map(end -> new DescribeTopicPartitionsRequestData.TopicRequest().setName(stem + end))
                        .toList());
        List<String> pages = new ArrayList<>();

        for (boolean goesOn = true; goesOn; ) {
            DescribeTopicPartitionsResponseData page =
                    cluster.node(2).call(request, 0, DescribeTopicPartitionsResponseData.class);
            pages.add(page.topics().stream()
                    .map(topic -> topic.name().substring(stem.length() + 1)
                            + topic.partitions().stream()
                                    .map(one -> one.partitionIndex())
                                    .toList()
                            + topic.errorCode())
                    .sorted()
                    .collect(Collectors.joining(" ")));
            goesOn = page.nextCursor() != null;
            if (goesOn) {
                request.setCursor(new DescribeTopicPartitionsRequestData.Cursor()
                        .setTopicName(page.nextCursor().topicName())
                        .setPartitionIndex(page.nextCursor().partitionIndex()));
            }
        }

        assertThat(pages).containsExactly("a[0, 1]0", "a[2]0 b[0]0", "c[]3 d[0]0");
    }

    @Test
    void resourcesWithSettingsAreListedByType(Cluster cluster) {
        String topic = RawPartition.create(cluster).topic();
        Function<List<Byte>, ListConfigResourcesResponseData> list = types -> cluster.node(1)
                .call(
                        new ListConfigResourcesRequestData().setResourceTypes(types),
                        1,
                        ListConfigResourcesResponseData.class);

        assertThat(list.apply(List.of()).configResources())
                .map(one -> one.resourceType() + " " + one.resourceName())
                .contains("2 " + topic, "4 3", "8 3");
        assertThat(list.apply(List.of((byte) 4)).configResources())
                .map(one -> one.resourceName())
                .containsExactlyInAnyOrder("1", "2", "3");
        assertThatError(list.apply(List.of((byte) 3)).errorCode()).isEqualTo(Errors.UNSUPPORTED_VERSION);
    }

    @Test
    void openTransactionIsFoundByPatternAndShownByAFollower(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        RawTransaction transaction = RawTransaction.start(cluster, true);
        transaction.append(partition, 0, "key", "value");
        Function<String, ListTransactionsResponseData> list = pattern -> waitFor("the coordinators")
                .until(
                        () -> transaction
                                .coordinator()
                                .call(
                                        new ListTransactionsRequestData().setTransactionalIdPattern(pattern),
                                        2,
                                        ListTransactionsResponseData.class),
                        response -> response.errorCode() != Errors.COORDINATOR_LOAD_IN_PROGRESS.code());
        DescribeProducersRequestData request = new DescribeProducersRequestData();
        request.topics()
                .add(new DescribeProducersRequestData.TopicRequest()
                        .setName(partition.topic())
                        .setPartitionIndexes(List.of(0)));

        assertThat(list.apply("." + transaction.id().substring(1)).transactionStates())
                .map(one -> one.transactionalId())
                .containsExactly(transaction.id());
        assertThat(list.apply(transaction.id().substring(1)).transactionStates())
                .isEmpty();
        assertThatError(list.apply("(").errorCode()).isEqualTo(Errors.INVALID_REGULAR_EXPRESSION);
        assertThat(cluster.nodesOtherThan(partition.node())
                        .get(0)
                        .call(request, 0, DescribeProducersResponseData.class)
                        .topics()
                        .get(0)
                        .partitions()
                        .get(0)
                        .activeProducers())
                .map(one -> one.producerId() + " from " + one.currentTxnStartOffset())
                .containsExactly(transaction.producerId() + " from 0");
        transaction.end(false);
    }

    private static short produceById(RawPartition partition, Uuid id) {
        ProduceRequestData request =
                new ProduceRequestData().setAcks((short) -1).setTimeoutMs(30_000);
        request.topicData()
                .add(new ProduceRequestData.TopicProduceData()
                        .setTopicId(id)
                        .setPartitionData(
                                List.of(new ProduceRequestData.PartitionProduceData().setRecords(batch("a")))));
        ProduceResponseData response = partition.node().call(request, 13, ProduceResponseData.class);
        assertThat(response.responses().iterator().next().topicId()).isEqualTo(id);
        return RawPartition.only(response).errorCode();
    }

    private static List<String> fetchById(ClusterNode coordinator, String group, List<Uuid> ids) {
        OffsetFetchRequestData request = new OffsetFetchRequestData()
                .setGroups(List.of(new OffsetFetchRequestData.OffsetFetchRequestGroup()
                        .setGroupId(group)
                        .setTopics(
                                ids == null
                                        ? null
                                        : ids.stream()
                                                .map(id -> new OffsetFetchRequestData.OffsetFetchRequestTopics()
                                                        .setTopicId(id)
                                                        .setPartitionIndexes(List.of(0)))
                                                .toList())));
        return coordinator.call(request, 10, OffsetFetchResponseData.class).groups().get(0).topics().stream()
                .map(topic -> topic.topicId() + " " + topic.partitions().get(0).committedOffset() + " "
                        + Errors.forCode(topic.partitions().get(0).errorCode()))
                .toList();
    }
}
