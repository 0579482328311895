package io.tideline.integration.conformance.group;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.integration.fixture.Batches;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.RawTransaction;
import io.tideline.integration.fixture.TextRecords;
import io.tideline.integration.fixture.TidelineOnly;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartitions;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Most run under both protocols: with an epoch for each transaction, and without. */
class TransactionsIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    private Cluster cluster;
    private RawPartition partition;

    @BeforeEach
    void createTopic(Cluster running) {
        cluster = running;
        partition = RawPartition.create(cluster);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void startTimeTellsWhetherAnOperatorsAbortCameAfterAnOlderProducersCommit(boolean commitComesFirst) {
        RawTransaction producer = RawTransaction.start(cluster, false);
        producer.append(partition, 0, "k", "v");
        long seenStart = producer.startMillis();
        if (commitComesFirst) {
            producer.end(true);
        }

        new RawTransaction(cluster, producer.id(), true, producer.producerId(), producer.epoch()).end(false);

        assertThat(producer.startMillis() != seenStart).isEqualTo(commitComesFirst);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void readersWaitForAnOpenTransactionAndSkipAnAbortedOne(boolean modern) {
        RawTransaction first = RawTransaction.start(cluster, modern);
        partition.append(Batches.batch("before"));
        first.append(partition, 0, "k", "aborted");
        partition.append(Batches.batch("behind"));

        PartitionData committed = partition.fetch(partition.fetchRequest(0).setIsolationLevel((byte) 1));
        assertThat(Batches.values(committed)).containsExactly("before");
        assertThat(committed.lastStableOffset()).isEqualTo(1);
        assertThat(committed.highWatermark()).isEqualTo(3);
        assertThat(Batches.values(partition.fetch(0))).containsExactly("before", "aborted", "behind");
        assertThat(TextRecords.committed(cluster, partition.topic())).containsExactly("before");

        RawTransaction second = first.end(false);
        second.append(partition, modern ? 0 : 1, "k", "committed");
        second.end(true);

        awaitValues("before", "behind", "committed");
    }

    @Test
    void batchThatIsLargerThanTheFetchAllowsIsMarkedAsAbortedToo() {
        RawTransaction transaction = RawTransaction.start(cluster, true);
        transaction.append(partition, 0, "k", "aborted");
        transaction.end(false);
        partition.append(Batches.batch("behind"));
        awaitValues("behind");

        PartitionData first =
                partition.fetch(partition.fetchRequest(0).setMaxBytes(1).setIsolationLevel((byte) 1));

        assertThat(Batches.values(first)).containsExactly("aborted");
        assertThat(first.abortedTransactions())
                .singleElement()
                .satisfies(aborted -> assertThat(aborted.firstOffset()).isZero());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void successorAbortsWhatItFindsAndFencesItsPredecessor(boolean modern) {
        RawTransaction old = RawTransaction.start(cluster, modern);
        old.append(partition, 0, "k", "abandoned");

        RawTransaction successor = old.successor(60_000);

        assertThat(old.produce(partition, 1, "k", "late")).isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
        assertThat(old.add(partition)).isEqualTo(Errors.PRODUCER_FENCED);
        assertThatError(old.tryToEnd(true).errorCode()).isEqualTo(Errors.PRODUCER_FENCED);
        successor.append(partition, 0, "k", "new");
        successor.end(true);
        awaitValues("new");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void writeThatArrivesAfterItsTransactionIsRefused(boolean modern) {
        RawTransaction producer = RawTransaction.start(cluster, modern);
        producer.append(partition, 0, "k", "whole");
        producer.end(true);
        awaitValues("whole");

        assertThat(producer.produce(partition, 1, "k", "late"))
                .isEqualTo(modern ? Errors.INVALID_PRODUCER_EPOCH : Errors.TRANSACTION_ABORTABLE);
        assertThat(partition.endOffset()).isEqualTo(2);
    }

    @Test
    void writeToAPartitionThatWasNotAddedIsRefused() {
        RawTransaction producer = RawTransaction.start(cluster, false);
        producer.append(RawPartition.create(cluster), 0, "k", "elsewhere");

        assertThat(producer.produce(partition, 0, "k", "stray")).isEqualTo(Errors.TRANSACTION_ABORTABLE);
        assertThat(partition.endOffset()).isZero();
        producer.end(false);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void endMayBeRepeatedButNeitherReversedNorInvented(boolean modern) {
        RawTransaction producer = RawTransaction.start(cluster, modern);
        assertThatError(producer.tryToEnd(true).errorCode()).isEqualTo(Errors.INVALID_TXN_STATE);
        producer.append(partition, 0, "k", "once");

        assertThat(producer.end(true)).isEqualTo(producer.end(true));

        assertThatError(producer.tryToEnd(false).errorCode()).isEqualTo(Errors.INVALID_TXN_STATE);
        awaitValues("once");
    }

    @Test
    void timeoutAboveTheMaximumIsRefusedAndFencesNobody() {
        RawTransaction producer = RawTransaction.start(cluster, true);

        assertThatError(producer.init(FastTimers.MAX_TRANSACTION_MS + 1).errorCode())
                .isEqualTo(Errors.INVALID_TRANSACTION_TIMEOUT);

        producer.append(partition, 0, "k", "still mine");
        producer.end(true);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void offsetsTakeEffectWithTheirTransaction(boolean modern) {
        RawGroup group = RawGroup.fresh(cluster);
        group.commit(partition.topic(), 1);
        RawTransaction first = RawTransaction.start(cluster, modern);

        first.commitOffset(group, partition.topic(), 2);
        assertThat(group.committed(partition.topic())).isEqualTo(1);
        assertThatError(stableOffset(group).errorCode()).isEqualTo(Errors.UNSTABLE_OFFSET_COMMIT);
        RawTransaction second = first.end(false);
        awaitStableOffset(group, 1);

        second.commitOffset(group, partition.topic(), 3);
        second.end(true);
        awaitStableOffset(group, 3);
    }

    @Test
    @TidelineOnly("Kafka looks for these every ten seconds")
    void transactionThatTimesOutIsAbortedWithItsOffsets() {
        RawGroup group = RawGroup.fresh(cluster);
        RawTransaction sleeper = RawTransaction.start(cluster, true, 1_500);
        sleeper.append(partition, 0, "k", "never");
        sleeper.commitOffset(group, partition.topic(), 5);
        partition.append(Batches.batch("behind"));

        awaitValues("behind");
        awaitStableOffset(group, RawGroup.NO_OFFSET);
        assertThatError(sleeper.tryToEnd(true).errorCode()).isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
        sleeper.end(false);
    }

    @Test
    @TidelineOnly("Kafka takes a session timeout to miss a node")
    void openTransactionAndItsOffsetsOutliveTheirCoordinators() {
        RawTransaction producer = RawTransaction.start(cluster, true);
        RawGroup group = RawGroup.fresh(cluster);
        producer.append(partition, 0, "k", "survives");
        producer.commitOffset(group, partition.topic(), 7);
        Stream.of("__transaction_state", "__consumer_offsets").forEach(cluster.topics()::awaitFullIsr);

        ClusterNode first = producer.coordinator();
        first.kill();
        if (!first.equals(group.node())) {
            cluster.heal();
            Stream.of("__transaction_state", "__consumer_offsets", partition.topic())
                    .forEach(cluster.topics()::awaitFullIsr);
            group.node().kill();
        }

        RawGroup moved = RawGroup.find(cluster, group.id());
        assertThatError(stableOffset(moved).errorCode()).isEqualTo(Errors.UNSTABLE_OFFSET_COMMIT);
        producer.end(true);
        awaitStableOffset(moved, 7);
        awaitValues("survives");
    }

    @Test
    void adminSeesTheTransactionAtItsCoordinatorAndInThePartition() throws Exception {
        RawTransaction producer = RawTransaction.start(cluster, true);
        partition.append(Batches.batch("plain"));
        producer.append(partition, 0, "k", "open");
        TopicPartition only = new TopicPartition(partition.topic(), 0);

        try (Admin admin = Admin.create(Map.of("bootstrap.servers", cluster.bootstrapServers()))) {
            TransactionDescription found = admin.describeTransactions(List.of(producer.id()))
                    .description(producer.id())
                    .get();
            assertThat(found.state()).isEqualTo(TransactionState.ONGOING);
            assertThat(found.topicPartitions()).containsExactly(only);
            ListTransactionsOptions mine =
                    new ListTransactionsOptions().filterProducerIds(List.of(producer.producerId()));
            assertThat(admin.listTransactions(mine).all().get())
                    .extracting(TransactionListing::transactionalId)
                    .containsExactly(producer.id());
            assertThat(admin.listTransactions(mine.filterStates(List.of(TransactionState.EMPTY)))
                            .all()
                            .get())
                    .isEmpty();
            assertThat(admin.describeProducers(List.of(only))
                            .partitionResult(only)
                            .get()
                            .activeProducers())
                    .singleElement()
                    .satisfies(active ->
                            assertThat(active.currentTransactionStartOffset()).hasValue(1));

            admin.fenceProducers(List.of(producer.id())).all().get();
        }
        assertThatError(producer.tryToEnd(true).errorCode()).isEqualTo(Errors.PRODUCER_FENCED);
    }

    private void awaitValues(String... expected) {
        waitFor("the markers")
                .untilAsserted(() -> assertThat(TextRecords.committed(cluster, partition.topic()))
                        .containsExactly(expected));
    }

    private void awaitStableOffset(RawGroup group, long expected) {
        assertThat(waitFor("a stable offset")
                        .until(() -> stableOffset(group), found -> found.errorCode() == Errors.NONE.code())
                        .committedOffset())
                .isEqualTo(expected);
    }

    private OffsetFetchResponsePartitions stableOffset(RawGroup group) {
        OffsetFetchRequestData request = new OffsetFetchRequestData()
                .setRequireStable(true)
                .setGroups(List.of(new OffsetFetchRequestGroup()
                        .setGroupId(group.id())
                        .setTopics(List.of(new OffsetFetchRequestTopics()
                                .setName(partition.topic())
                                .setPartitionIndexes(List.of(0))))));
        return group.node()
                .call(request, RawGroup.OFFSET_FETCH_VERSION, OffsetFetchResponseData.class)
                .groups()
                .get(0)
                .topics()
                .get(0)
                .partitions()
                .get(0);
    }
}
