package io.tideline.log.cleaning;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.log.fake.Batches;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.fake.TestStore;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.log.segment.Truncation;
import io.tideline.log.state.CompactionState;
import io.tideline.log.store.ReplicaLog;
import io.tideline.protocol.record.RecordBatch;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One log on one node, which stands for all its replicas. */
class CompactionTest {
    private static final long HOUR = 3_600_000;

    private final Random random = new Random(1);
    private MemoryDisk disk = new MemoryDisk();
    private TestStore node;
    private ReplicaLog log;
    private LogCleaners cleaners;
    private long budgetBytes = 1 << 20;
    private CompactionRules rules = new CompactionRules(HOUR, 0, Long.MAX_VALUE, 0);
    private Optional<Retention> retention = Optional.empty();

    @BeforeEach
    void open() {
        node = TestStore.open(disk, random);
        log = node.store.logs().isEmpty() ? node.store.create(Batches.orders(0)) : node.onlyLog();
        cleaners = new LogCleaners(node.store, suspect -> false, budgetBytes, node.meters);
    }

    @Test
    void keepsTheNewestRecordOfEachKeyWhereItWasAndLeavesTheOpenSegmentAlone() {
        commitSegment("a=1", "b=1", "a=2");
        commitSegment("c=1", "b=2");
        commit("a=3");

        compact();

        assertThat(node.entries(log)).containsExactly("2:a=2", "3:c=1", "4:b=2", "5:a=3");
        assertThat(disk.files(".log")).as("the two closed segments are one").hasSize(2);
    }

    @Test
    void aRecordThatIsNotCommittedPushesOutNoOther() {
        commitSegment("a=committed");
        Batches.append(log, 0, Batches.keyed("a=never"));
        log.roll();

        compact();
        log.truncate(node.<Truncation>await((then, otherwise) -> log.planTruncation(1, then, otherwise)));

        assertThat(node.entries(log)).containsExactly("0:a=committed");
    }

    @Test
    void moreKeysThanFitInMemoryTakeMorePassesAndGiveTheSameResult() {
        budgetBytes = 2_000;
        open();
        Map<String, String> newest = new LinkedHashMap<>();
        for (int batch = 0; batch < 100; batch++) {
            String[] records = new String[30];
            for (int i = 0; i < records.length; i++) {
                String key = "key" + random.nextInt(700);
                records[i] = key + "=" + batch;
                newest.remove(key);
                newest.put(key, batch * records.length + i + ":" + records[i]);
            }
            commitSegment(records);
        }

        compact();

        assertThat(node.entries(log)).containsExactlyElementsOf(newest.values());
    }

    @Test
    void aTombstoneStaysForItsTimeFromItsFirstCompaction() {
        commitSegment("a=1", "a", "b=1");
        node.nowMillis += 5 * HOUR;
        compact();
        node.nowMillis += HOUR - 1;
        compact();
        assertThat(node.entries(log)).containsExactly("1:a", "2:b=1");

        node.nowMillis++;
        compact();

        assertThat(node.entries(log)).containsExactly("2:b=1");
    }

    @Test
    void laterCompactionsNeitherPutATombstoneOffNorTakeANewOneWithIt() {
        commitSegment("old");
        compact();
        for (int i = 0; i < 100; i++) {
            node.nowMillis += HOUR / 50;
            commitSegment("new" + i);
            compact();
        }

        assertThat(node.entries(log)).doesNotContain("0:old", "25:new24").contains("51:new50", "100:new99");
    }

    @Test
    void aReaderReachesTheEndWhenTheLastRecordsAreGone() {
        commitSegment("a=1");
        commitSegment("a");
        compact();
        node.nowMillis += HOUR;
        compact();

        Records records = node.read(log, new ReadRange(0, 2, 1_000, true));

        assertThat(records.endOffset()).isEqualTo(2);
        assertThat(RecordBatch.split(records.bytes())).singleElement().matches(RecordBatch::isGap);
    }

    @Test
    void leavesRecordsAloneForTheLeastLag() {
        rules = new CompactionRules(HOUR, HOUR, Long.MAX_VALUE, 0);
        commitSegment("a=1", "a=2");
        node.nowMillis += HOUR;
        commitSegment("a=3", "a=4");

        compact();

        assertThat(node.entries(log)).containsExactly("1:a=2", "2:a=3", "3:a=4");
    }

    @Test
    void aLogThatIsMostlyCleanWaitsForTheLongestLag() {
        rules = new CompactionRules(HOUR, 0, HOUR, 0.5);
        commitSegment(Batches.padded("a=1", 1_000), "b=1");
        compact();
        commitSegment("b=2");
        compact();
        assertThat(node.entries(log)).containsExactly("0:a=1", "1:b=1", "2:b=2");

        node.nowMillis += HOUR;
        compact();

        assertThat(node.entries(log)).containsExactly("0:a=1", "2:b=2");
    }

    @Test
    void mergingDoesNotKeepOldRecordsFromExpiring() {
        retention = Optional.of(new Retention(10 * HOUR, Long.MAX_VALUE));
        for (int hour = 0; hour < 17; hour++) {
            commitSegment("key" + hour + "=1");
            compact();
            node.nowMillis += HOUR;
        }

        assertThat(retention.get().startByAge(log.state(), log.state().lastStableOffset(), node.nowMillis))
                .isBetween(2L, 7L);
    }

    @Test
    void aDraftThatWouldFillTheDiskIsGivenUpAndTriedAgain() {
        commitSegment(Batches.padded("a=1", 30_000), Batches.padded("b=1", 30_000), "a=2");
        node.checkpoint();
        disk.leaveFree(110_000);
        compact();
        assertThat(node.store.isFull()).isFalse();
        assertThat(node.entries(log)).hasSize(3);
        assertThat(disk.files(".log")).hasSize(1);
        assertThat(node.meters.counter("tideline.compaction.failures").count()).isOne();

        disk.leaveFree(1 << 20);
        compact();

        assertThat(node.entries(log)).containsExactly("1:b=1", "2:a=2");
    }

    @Test
    void retentionThatTakesTheFirstSegmentOfAPassDoesNotEndIt() {
        commitSegment("gone=1");
        commitSegment("a=1", "a=2");
        node.checkpoint();
        cleaners.offer(
                List.of(new LogCleaners.Candidate(
                        log, LogPolicy.of(Batches.SEGMENTS, retention, Optional.of(rules)), 0)),
                node.nowMillis);
        node.cleaner.runOne();
        node.loop.runOne();
        node.cleaner.hold();
        log.advanceLogStartOffset(1, 0);
        node.settle();

        node.cleaner.resume();
        node.settle();

        assertThat(node.entries(log)).containsExactly("2:a=2");
    }

    @Test
    void segmentsThatWereStoredWithNoTimeAgeFromWhenTheyAreDated() {
        node.nowMillis = 0;
        commitSegment("a=1");
        node.checkpoint();

        open();
        log.fillUnknownTimes(node.nowMillis);

        Retention anHour = new Retention(HOUR, Long.MAX_VALUE);
        assertThat(anHour.startByAge(log.state(), log.state().lastStableOffset(), node.nowMillis + HOUR))
                .isZero();
        assertThat(anHour.startByAge(log.state(), log.state().lastStableOffset(), node.nowMillis + HOUR + 1))
                .isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPowerCutAtAnyPointLosesAndRevivesNothing(boolean tears) {
        for (int i = 0; i < 6; i++) {
            commitSegment(
                    Batches.padded("kept" + i + "=1", 30_000),
                    "deleted" + i + "=1",
                    "deleted" + (i - 1),
                    "changed=" + i);
        }
        node.checkpoint();
        MemoryDisk before = disk.backUp();
        Map<String, String> expected = newestValues();

        boolean cut = true;
        for (int changes = 0; cut; changes++) {
            disk = before.backUp();
            open();
            disk.crashAfter(changes);
            cleanEverything();
            cut = !node.failures.isEmpty()
                    || node.meters.counter("tideline.compaction.failures").count() > 0;
            disk.crashAfter(Long.MAX_VALUE);
            if (tears) {
                disk.cutPower(random);
            } else {
                disk.cutPower();
            }

            open();
            assertThat(newestValues()).as("after %d changes", changes).isEqualTo(expected);
            assertThat(disk.files(".log"))
                    .as("no file is left over")
                    .hasSameSizeAs(log.state().segmentsBelow(log.state().endOffset()));
            cleanEverything();
            assertThat(node.entries(log)).hasSameSizeAs(expected.keySet());
        }
    }

    private void cleanEverything() {
        compact();
        node.nowMillis = log.state().cleaned().tombstones().stream()
                        .mapToLong(CompactionState.Tombstones::sinceMillis)
                        .max()
                        .orElse(0)
                + HOUR;
        compact();
    }

    /** What a reader that replays the log ends up with. */
    private Map<String, String> newestValues() {
        Map<String, String> values = new HashMap<>();
        for (String entry : node.entries(log)) {
            String[] parts = entry.substring(entry.indexOf(':') + 1).split("=", 2);
            values.compute(parts[0], (key, old) -> parts.length == 1 ? null : entry);
        }
        return values;
    }

    private void commit(String... records) {
        Batches.append(log, 0, Batches.keyed(records));
        node.settle();
        log.advanceHighWatermark(log.durableEnd());
    }

    private void commitSegment(String... records) {
        commit(records);
        log.roll();
    }

    private void compact() {
        cleaners.offer(
                List.of(new LogCleaners.Candidate(
                        log, LogPolicy.of(Batches.SEGMENTS, retention, Optional.of(rules)), 0)),
                node.nowMillis);
        node.settle();
        log.advanceLogStartOffset(0, log.state().cleaned().offset());
        node.settle();
    }
}
