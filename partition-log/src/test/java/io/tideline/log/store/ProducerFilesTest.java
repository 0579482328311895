package io.tideline.log.store;

import static io.tideline.log.fake.Batches.sequenced;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.log.fake.Batches;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.fake.TestStore;
import io.tideline.log.format.Stored;
import io.tideline.log.producers.ActiveProducer;
import io.tideline.log.producers.PartitionProducer;
import io.tideline.log.producers.RememberedBatches;
import io.tideline.log.producers.SequenceCheck;
import io.tideline.log.segment.Segment;
import io.tideline.log.state.LogState;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.ProducerIdLayout;
import io.tideline.protocol.record.RecordBatch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Producers on their way from a full heap to the files beside the segments, and back. The heap here holds about a hundred. */
class ProducerFilesTest {
    private static final long FIRST_ID = ProducerIdLayout.of(1_800_000_000, "ours", 1, 0);

    private record Written(long producerId, int sequence, long offset) {}

    private final Random random = new Random(5);
    private final MemoryDisk disk = new MemoryDisk();

    /** By partition and producer, every batch. */
    private final Map<Integer, Map<Long, List<Written>>> written = new TreeMap<>();

    private TestStore node = TestStore.open(disk, random);

    @Test
    void everyRetryIsKnownThoughTheHeapHoldsFewProducers() {
        for (int i = 0; i < 20_000; i++) {
            write(random.nextInt(8), FIRST_ID + random.nextInt(500));
            assertThat(heapBytes()).isLessThan(2 * TestStore.SMALL.producerBytes());
        }

        assertEveryRetryIsKnown();
        node.checkpoint();
        assertThat(disk.files(".producers")).hasSizeBetween(8, 8 * 6);
    }

    @Test
    void powerCutsForgetNone() {
        for (int life = 0; life < 15; life++) {
            for (int i = random.nextInt(1_500); i > 0; i--) {
                write(random.nextInt(3), FIRST_ID + random.nextInt(150));
            }
            restart();

            assertEveryRetryIsKnown();
        }
    }

    @Test
    void replayNeedsNoMoreHeapThanTheNodeHad() {
        // Each partition has one burst, and no later append tells a replay that it was committed.
        for (int partition = 0; partition < 10; partition++) {
            for (int producer = 0; producer < 60; producer++) {
                append(partition, FIRST_ID + producer);
            }
            commit(partition);
        }
        assertThat(node.meters.get("tideline.checkpoints").counter().count()).isZero();
        restart();

        assertThat(node.store.logs().stream()
                        .mapToLong(log -> ((LogState) log.state()).producers().heapBytes())
                        .sum())
                .isLessThan(2 * TestStore.SMALL.producerBytes());
        assertEveryRetryIsKnown();
    }

    @Test
    void writeThatNeedsNoLookupWaitsBehindItsProducersEarlierOne() {
        flood(0, 1_000);
        write(1, FIRST_ID);
        List<String> order = new ArrayList<>();

        whenLoaded(0, FIRST_ID, () -> order.add("from disk"));
        whenLoaded(1, FIRST_ID, () -> order.add("behind it"));
        whenLoaded(1, FIRST_ID + 5_000, () -> order.add("another producer"));
        node.settle();

        assertThat(order).containsExactly("another producer", "from disk", "behind it");
    }

    @Test
    void producerWithAnOpenTransactionIsListedThoughItIsOnDisk() {
        RecordBatch open = sequenced(FIRST_ID - 1, 0, 0, "a");
        open.stampTransactional();
        Batches.append(log(0), 0, open);

        flood(0, 1_000);

        assertThat(log(0).state().isProducerLoaded(FIRST_ID - 1)).isFalse();
        assertThat(log(0).state().activeProducers())
                .extracting(ActiveProducer::id)
                .contains(FIRST_ID - 1);
    }

    @Test
    void lookupsAloneWriteNoFiles() {
        flood(0, 1_000);
        assertEveryRetryIsKnown();
        List<Path> before = disk.files(".producers");

        assertEveryRetryIsKnown();

        assertThat(disk.files(".producers")).isEqualTo(before);
        assertThat(heapBytes()).isLessThan(2 * TestStore.SMALL.producerBytes());
    }

    @Test
    void newProducerCostsNoLookup() {
        flood(0, 2_000);

        assertThat(disk.files(".producers")).isNotEmpty();
        assertThat(node.meters.get("tideline.producers.reads").counter().count())
                .isZero();
    }

    @Test
    void uncommittedBatchesStayInMemoryAndRewind() {
        flood(0, 1_000);
        long end = log(0).state().endOffset();
        Batches.append(log(0), 0, sequenced(FIRST_ID, 0, 1, "cut"));
        flood(1, 1_000);

        log(0).truncate(node.await((then, otherwise) -> log(0).planTruncation(end, then, otherwise)));

        assertThat(check(0, FIRST_ID, 1)).isInstanceOf(SequenceCheck.InOrder.class);
        assertEveryRetryIsKnown();
    }

    @Test
    void producersExpireWithTheirFilesAndNoSooner() {
        long early = node.nowMillis;
        flood(0, 1_000);
        node.nowMillis += 1_000;
        write(0, FIRST_ID + 3);
        flood(1, 1_000);

        log(0).producers().expire(early - 1);
        assertEveryRetryIsKnown();

        log(0).producers().expire(early);
        assertThat(check(0, FIRST_ID + 3, 1)).isInstanceOf(SequenceCheck.Duplicate.class);

        node.store.logs().forEach(log -> log.producers().expire(node.nowMillis));
        node.checkpoint();
        assertThat(disk.files(".producers")).isEmpty();
        assertThat(heapBytes()).isZero();
        assertThat(log(0).state().lastForgottenProducerId()).isEqualTo(FIRST_ID + 999);
    }

    @Test
    void filesDoNotGrowWhileProducersComeAndExpire() {
        for (int i = 0; i < 10_000; i++) {
            node.nowMillis++;
            write(0, FIRST_ID + i);
            log(0).producers().expire(node.nowMillis - 1_000);
        }

        assertThat(log(0).capture().getProducerFilesList().stream()
                        .mapToLong(file -> file.getLastId() - file.getFirstId())
                        .sum())
                .isBetween(800L, 3_000L);
    }

    @Test
    void producersWithNoTrustedTimeCountFromWhenTheyGetOne() {
        node.store.stampWith(() -> Segment.UNKNOWN_TIME);
        flood(0, 1_000);
        log(0).producers().expire(5_000_000);
        log(0).fillUnknownTimes(6_000_000);
        log(0).producers().expire(5_999_999);
        assertEveryRetryIsKnown();

        log(0).producers().expire(6_000_000);

        assertThat(log(0).state().knowsProducer(FIRST_ID)).isFalse();
        assertThat(log(0).capture().getProducerFilesList()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void filesThatAreLostOrDamagedAreRebuiltFromTheLog(boolean lost) {
        for (int i = 0; i < 3_000; i++) {
            write(0, FIRST_ID + random.nextInt(600));
        }
        node.checkpoint();
        restart();
        List<Path> files = disk.files(".producers");
        assertThat(files).isNotEmpty().allSatisfy(lost ? disk::lose : file -> disk.flipBit(file, 100, 0));

        // Each lookup that fails has one file rebuilt.
        files.forEach(file -> written.get(0).keySet().forEach(id -> check(0, id, 0)));

        assertEveryRetryIsKnown();
        node.checkpoint();
        assertThat(disk.files(".producers")).doesNotContainAnyElementsOf(files);
    }

    @Test
    void batchThatOnlyALostFileKnewIsNotTakenForNewUntilItsProducerHasExpired() {
        flood(0, 1_000);
        node.checkpoint();
        List<Path> older = disk.files(".producers");
        write(0, FIRST_ID);
        for (int i = 1_000; i < 1_200; i++) {
            write(0, FIRST_ID + i);
        }
        log(0).advanceLogStartOffset(log(0).state().highWatermark(), 0);
        node.checkpoint();
        restart();
        List<Path> newer = new ArrayList<>(disk.files(".producers"));
        assertThat(newer).contains(older.get(0)).hasSizeGreaterThan(1);
        newer.remove(older.get(0));
        newer.forEach(disk::lose);

        // Each lookup that fails has one file given up.
        newer.forEach(file -> written.get(0).keySet().forEach(id -> check(0, id, 0)));

        assertThat(check(0, FIRST_ID, 1)).isInstanceOf(SequenceCheck.NotLoaded.class);
        log(0).producers().acceptLoss();

        assertThat(check(0, FIRST_ID, 0)).isInstanceOf(SequenceCheck.Duplicate.class);
        assertInDoubt(check(0, FIRST_ID, 1));
        node.checkpoint();
        restart();
        assertInDoubt(check(0, FIRST_ID, 1));
        assertInDoubt(copyOfTheProducers().checkSequence(sequenced(FIRST_ID, 0, 1, "a")));

        RecordBatch stamped = sequenced(FIRST_ID, 0, 1, "a");
        stamped.stampAppendTime(Long.MAX_VALUE);
        assertInDoubt(log(0).state().checkSequence(stamped));

        Batches.append(log(0), 0, sequenced(FIRST_ID, 0, 2, "a"));
        assertThat(check(0, FIRST_ID, 3)).as("once it has written again").isInstanceOf(SequenceCheck.InOrder.class);
        assertInDoubt(check(0, FIRST_ID, 1));

        log(0).producers().expire(node.nowMillis);
        assertThat(log(0).state().lostProducers()).isEmpty();
        assertThat(check(0, FIRST_ID + 1_000, 1)).isInstanceOf(SequenceCheck.InOrder.class);
    }

    @Test
    void resetLeavesTheFilesOfTheLastCheckpointUntilTheNext() {
        flood(0, 1_000);
        node.checkpoint();
        List<Path> listed = disk.files(".producers");

        log(0).reset(Stored.Log.getDefaultInstance());
        node.settle();
        assertThat(disk.files(".producers")).isNotEmpty().isEqualTo(listed);

        node.checkpoint();
        assertThat(disk.files(".producers")).isEmpty();
        assertThat(heapBytes()).isZero();
    }

    @Test
    void compactionKeepsTheBatchesOfProducersOnDisk() {
        for (int i = 0; i < 7; i++) {
            write(0, FIRST_ID);
        }
        for (int i = 1; i < 1_000; i++) {
            write(0, FIRST_ID + i);
        }
        assertThat(log(0).state().isProducerLoaded(FIRST_ID)).isFalse();

        RememberedBatches remembered = log(0).producers().rememberedBatches();

        assertThat(IntStream.range(0, 7).filter(offset -> {
                    RecordBatch batch = sequenced(FIRST_ID, 0, offset, "a");
                    batch.assign(offset, 0);
                    return remembered.contains(batch);
                }))
                .containsExactly(2, 3, 4, 5, 6);
    }

    private static void assertInDoubt(SequenceCheck verdict) {
        assertThat(verdict)
                .isInstanceOfSatisfying(
                        SequenceCheck.Refused.class,
                        refused -> assertThat(refused.refusal().error()).isEqualTo(ErrorCode.UNKNOWN_SERVER_ERROR));
    }

    private LogState copyOfTheProducers() {
        LogState copy = new LogState(Stored.Log.getDefaultInstance());
        log(0).producers()
                .readPage(0, Long.MAX_VALUE, log(0).state().endOffset(), page -> copy.addProducers(page.orElseThrow()));
        node.settle();
        assertThat(copy.checkSequence(sequenced(FIRST_ID, 0, 0, "a"))).isInstanceOf(SequenceCheck.Duplicate.class);
        return copy;
    }

    private void assertEveryRetryIsKnown() {
        written.forEach((partition, producers) -> producers.forEach((id, batches) -> {
            for (Written batch : batches.subList(Math.max(0, batches.size() - 5), batches.size())) {
                assertThat(check(partition, id, batch.sequence()))
                        .isEqualTo(new SequenceCheck.Duplicate(batch.offset(), batch.offset() + 1, 1_000));
            }
            assertThat(check(partition, id, batches.size())).isInstanceOf(SequenceCheck.InOrder.class);
        }));
    }

    private SequenceCheck check(int partition, long producerId, int sequence) {
        List<SequenceCheck> result = new ArrayList<>();
        whenLoaded(
                partition,
                producerId,
                () -> result.add(log(partition).state().checkSequence(sequenced(producerId, 0, sequence, "a"))));
        node.settle();
        return result.get(0);
    }

    private void whenLoaded(int partition, long producerId, Runnable write) {
        node.store
                .producerLoads()
                .whenLoaded(
                        () -> List.of(
                                new PartitionProducer(log(partition).name().partition(), producerId)),
                        unpin -> {
                            write.run();
                            unpin.run();
                        });
    }

    private void flood(int partition, int producers) {
        for (int i = 0; i < producers; i++) {
            long id = FIRST_ID + i;
            whenLoaded(partition, id, () -> append(partition, id));
            commit(partition);
        }
    }

    /** As a follower does, with no lookup. */
    private void write(int partition, long producerId) {
        append(partition, producerId);
        commit(partition);
    }

    private void append(int partition, long producerId) {
        List<Written> batches = written.computeIfAbsent(partition, any -> new TreeMap<>())
                .computeIfAbsent(producerId, any -> new ArrayList<>());
        batches.add(
                new Written(producerId, batches.size(), log(partition).state().endOffset()));
        Batches.append(log(partition), 0, sequenced(producerId, 0, batches.size() - 1, "a"));
    }

    private void commit(int partition) {
        node.settle();
        log(partition).advanceHighWatermark(log(partition).durableEnd());
    }

    private ReplicaLog log(int partition) {
        ReplicaName name = Batches.orders(partition);
        return node.store.log(name.partition()).orElseGet(() -> node.store.create(name));
    }

    private long heapBytes() {
        return (long) node.meters.get("tideline.producers.memory.bytes").gauge().value();
    }

    private void restart() {
        disk.cutPower(random);
        node = TestStore.open(disk, random);
        node.store.start();
    }
}
