package io.tideline.coordinator.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.CoordinatorNode;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.version.ClusterVersion;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which transactional ids give way on a node that has memory for about 120 of its own. */
class TransactionMemoryTest {
    private static final long OWN_BYTES = 50_000;
    private static final int PARTITIONS = 3;
    private static final int FLOOD = 200;
    private static final Duration HOURS = Duration.ofHours(3);

    private final CoordinatorNode node = new CoordinatorNode();
    private String till;

    @BeforeEach
    void startCoordinators() {
        node.setPartitions("orders", 20);
        node.coordinateTransactions(
                new TransactionConfig(Duration.ofMinutes(15), Duration.ofDays(7), 2 * OWN_BYTES), PARTITIONS);
        till = ids(0, "till-", 1).get(0);
    }

    @Test
    void producerThatTransactsEveryFewHoursOutlastsFloodsAndFailovers() {
        ProducerIdAndEpoch producer = start(till).holder();

        for (int round = 0; round < 3; round++) {
            idle(HOURS);
            flood("once-" + round + "-");
            idle(HOURS);
            producer = transact(producer, 1);
            node.restart();
        }
    }

    @Test
    void onlyAsManyThrowAwaysGoAsAreNeededAndTheyAreCounted() {
        List<String> flood = flood("once-");
        idle(HOURS);
        node.pass(500);

        assertThat(known()).hasSizeGreaterThan(100).contains(flood.get(FLOOD - 1));
        assertThat(node.life
                        .meters
                        .get("tideline.transaction.evictions")
                        .counter()
                        .count())
                .isEqualTo(FLOOD - known().size());
        assertThat(gauge("tideline.transaction.memory")).isBetween(OWN_BYTES / 4 * 3, OWN_BYTES);
        assertThat(gauge("tideline.transaction.memory.limit")).isEqualTo(OWN_BYTES);
    }

    @Test
    void throwAwaysOfOnePartitionMakeRoomInAnotherAfterARestart() {
        flood("once-");
        node.restart();

        for (String id : ids(2, "other-", 50)) {
            idle(Duration.ofSeconds(2));
            assertThat(start(id).error()).isEqualTo(ErrorCode.NONE);
        }
    }

    @Test
    void burstOfNewIdsLeavesRoomForAWideTransactionAndGivesWayAfterAMinute() {
        ProducerIdAndEpoch producer = start(till).holder();
        idle(HOURS);
        producer = transact(producer, 1);

        assertThat(ids(1, "once-", FLOOD)).map(id -> start(id).error()).contains(ErrorCode.COORDINATOR_NOT_AVAILABLE);

        transact(producer, 20);
        idle(Duration.ofMinutes(1));
        assertThat(start("late").error()).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void openTransactionsOfNewIdsStayWithinTheBudgetAndAreNotEvicted() {
        List<String> ids = ids(1, "once-", 100);
        List<ProducerIdAndEpoch> producers =
                ids.stream().map(id -> start(id).holder()).toList();

        IntStream.range(0, ids.size()).forEach(number -> include(ids.get(number), producers.get(number), 16));
        idle(Duration.ofMinutes(2));
        start("late");

        assertThat(node.transactions.list().orElseThrow().entrySet().stream()
                        .mapToLong(one -> one.getValue().heapBytes(one.getKey()))
                        .sum())
                .isLessThan(OWN_BYTES);
        assertThat(known()).contains(ids.get(0));
    }

    @Test
    void idsOfPodsGiveWayAndOneThatHasComeBackDoesNot() {
        start(till);
        idle(HOURS);
        ProducerIdAndEpoch producer = start(till).holder();

        for (String id : ids(1, "pod-", FLOOD)) {
            assertThat(start(id).error()).isEqualTo(ErrorCode.NONE);
            idle(Duration.ofMinutes(10));
            start(id);
        }

        transact(producer, 1);
    }

    @Test
    void newIdsAreNotRefusedForDeadPodsAndTheThrowAwaysThatAreSpared() {
        for (String id : ids(1, "pod-", FLOOD)) {
            start(id);
            idle(Duration.ofMinutes(10));
            start(id);
        }
        idle(HOURS);

        for (String id : ids(1, "once-", 50)) {
            assertThat(start(id).error()).isEqualTo(ErrorCode.NONE);
            idle(Duration.ofMinutes(2));
        }
    }

    @Test
    void nothingIsEvictedByAClockThatIsNotTrusted() {
        List<String> ids = ids(1, "once-", 100);
        ids.forEach(this::start);
        node.trustsClock = false;
        idle(HOURS);

        ids(1, "late-", 50).forEach(this::start);

        assertThat(known()).containsAll(ids);
    }

    @Test
    void upgradedNodeKeepsMoreIdsThanItsShareAndTakesNewOnes() {
        node.clusterVersion = ClusterVersion.V1;
        List<String> old = IntStream.range(0, PARTITIONS)
                .mapToObj(this::fillAlone)
                .flatMap(List::stream)
                .toList();
        node.clusterVersion = ClusterVersion.V2;
        IntStream.range(0, PARTITIONS).forEach(index -> node.setLeading(index, true));
        idle(HOURS);

        assertThat(start("newcomer").error()).isEqualTo(ErrorCode.NONE);
        ids(1, "once-", 50).forEach(this::start);
        idle(HOURS);

        assertThat(known()).containsAll(old);
    }

    @Test
    void inheritedPartitionThatDoesNotFitWaitsUntilItDoes() {
        fillAlone(0);
        List<String> first = fillAlone(1);
        List<String> second = fillAlone(2);
        node.place(1, 2, 1);
        node.place(2, 2, 1);

        IntStream.range(0, PARTITIONS).forEach(index -> node.setLeading(index, true));

        assertThat(start(first.get(0)).error()).isEqualTo(ErrorCode.NONE);
        assertThat(start(second.get(0)).error()).isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);

        node.setLeading(1, false);
        node.pass(1_000);

        assertThat(known()).containsAll(second);
    }

    /** Leads only this partition while it takes the ids, and none afterwards. */
    private List<String> fillAlone(int index) {
        IntStream.range(0, PARTITIONS).forEach(other -> node.setLeading(other, other == index));
        List<String> ids = ids(index, "app-", 100);
        assertThat(ids).map(id -> start(id).error()).containsOnly(ErrorCode.NONE);
        node.setLeading(index, false);
        return ids;
    }

    /** None of them is refused. */
    private List<String> flood(String prefix) {
        List<String> ids = ids(1, prefix, FLOOD);
        for (String id : ids) {
            idle(Duration.ofSeconds(2));
            assertThat(start(id).error()).as(id).isEqualTo(ErrorCode.NONE);
        }
        return ids;
    }

    private ProducerIdAndEpoch transact(ProducerIdAndEpoch producer, int partitions) {
        assertThat(include(till, producer, partitions).error()).isEqualTo(ErrorCode.NONE);
        TransactionResult ended = ask(till, (coordinator, reply) -> coordinator.end(till, producer, true, true, reply));
        assertThat(ended.error()).isEqualTo(ErrorCode.NONE);
        return ended.holder();
    }

    private TransactionResult include(String id, ProducerIdAndEpoch producer, int partitions) {
        UUID orders = node.image().topic("orders").orElseThrow().id();
        TransactionPartitions scope = new TransactionPartitions(
                IntStream.range(0, partitions)
                        .mapToObj(index -> new PartitionId(orders, index))
                        .collect(Collectors.toSet()),
                node.image().version());
        return ask(id, (coordinator, reply) -> coordinator.include(id, producer, scope, true, reply));
    }

    private TransactionResult start(String id) {
        return ask(id, (coordinator, reply) -> coordinator.start(id, ProducerIdAndEpoch.NONE, 60_000, reply));
    }

    private TransactionResult ask(String id, BiConsumer<TransactionCoordinator, Consumer<TransactionResult>> request) {
        CompletableFuture<TransactionResult> answer = new CompletableFuture<>();
        node.transactions.with(
                id,
                coordinator -> request.accept(coordinator, answer::complete),
                error -> answer.complete(TransactionResult.of(error)));
        node.settle();
        assertThat(answer).isDone();
        return answer.join();
    }

    private void idle(Duration time) {
        node.freeze(time.toMillis());
        node.settle();
    }

    private List<String> known() {
        return List.copyOf(node.transactions.list().orElseThrow().keySet());
    }

    private List<String> ids(int index, String prefix, int count) {
        return node.idsIn(InternalTopic.TRANSACTIONS, index, prefix, count);
    }

    private long gauge(String name) {
        return (long) node.life.meters.get(name).gauge().value();
    }
}
