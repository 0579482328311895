package io.tideline.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.broker.query.RecordSample;
import io.tideline.broker.query.SampledRecord;
import io.tideline.protocol.offset.OffsetRange;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RecordPagerTest {

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 150));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void pagesHoldEachRecordOnceAndInOneOrderBothWays(int seed) {
        FakeTopic topic = new FakeTopic(seed, true);
        List<PlacedRecord> all = topic.all().stream().sorted(PlacedRecord.ORDER).toList();

        assertThat(topic.pageThrough(false)).isEqualTo(all);
        assertThat(topic.pageThrough(true)).isEqualTo(all);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void leadersThatTellNoOrderTimesStillGiveEachPartitionsRecordsOnceAndInOrder(int seed) {
        FakeTopic topic = new FakeTopic(seed, false);

        for (boolean backward : List.of(false, true)) {
            List<PlacedRecord> shown = new ArrayList<>(topic.pageThrough(backward));
            shown.sort((one, other) -> one.partition() - other.partition());
            assertThat(shown).isEqualTo(topic.all());
        }
    }

    @Test
    void aBackDatedRecordTopsALivePageAndStaysWhereItArrived() {
        FakeTopic topic = FakeTopic.empty(2);
        IntStream.range(0, 60).forEach(i -> topic.append(0, 1_000 + i));
        List<PlacedRecord> page = topic.pager(topic.ends(), true).page(true);

        Map<Integer, Long> seen = topic.ends();
        topic.append(1, 5);
        page = topic.pager(topic.ends(), true).follow(seen, partitionsOf(page));
        assertThat(partitionsOf(page)).startsWith(1, 0).hasSize(RecordPager.PAGE);

        seen = topic.ends();
        topic.append(0, 2_000);
        RecordPager pager = topic.pager(topic.ends(), true);
        assertThat(partitionsOf(pager.follow(seen, partitionsOf(page)))).startsWith(0, 1, 0);
        assertThat(pager.hasPassedOver(seen)).isFalse();
        assertThat(pager.positions()).isEqualTo(Map.of(0, 12L, 1, 0L));
    }

    @Test
    void aFloodInOnePartitionHidesNoOthersRecordAndIsOwnedUpTo() {
        FakeTopic topic = FakeTopic.empty(2);
        Map<Integer, Long> seen = topic.ends();
        topic.append(1, 5);
        IntStream.range(0, 500).forEach(i -> topic.append(0, 1_000 + i));

        RecordPager pager = topic.pager(topic.ends(), true);

        assertThat(partitionsOf(pager.follow(seen, List.of()))).containsOnlyOnce(1);
        assertThat(pager.hasPassedOver(seen)).isTrue();
    }

    @Test
    void anArrivalThatThereWasNoTimeToReachIsOwnedUpTo() {
        FakeTopic topic = FakeTopic.empty(1);
        Map<Integer, Long> seen = topic.ends();
        topic.append(0, 1);
        topic.logs.get(0).end = 1_000;
        topic.chanceOfRunningOut = 1;

        RecordPager pager = topic.pager(topic.ends(), true);

        assertThat(pager.follow(seen, List.of())).isEmpty();
        assertThat(pager.hasPassedOver(seen)).isTrue();
    }

    @Test
    void aLongGapIsCrossedBackwardInFewReads() {
        FakeTopic topic = FakeTopic.empty(1);
        topic.append(0, 1);
        topic.logs.get(0).end = 1_000_000_000;

        assertThat(topic.pager(topic.ends(), true).page(true)).hasSize(1);
        assertThat(topic.reads).isLessThan(15);
    }

    private static List<Integer> partitionsOf(List<PlacedRecord> page) {
        return page.stream().map(PlacedRecord::partition).toList();
    }

    private static final class FakeLog {
        final NavigableMap<Long, SampledRecord> records = new TreeMap<>();
        long start;
        long end;
        long greatestTimestamp;
        long offsetsPerRead = Integer.MAX_VALUE;
    }

    /** Has gaps and timestamps that go back, leaders whose reads stop short, and pages that run out of time. */
    private static final class FakeTopic {
        final List<FakeLog> logs = new ArrayList<>();
        final Random random;
        final boolean tellsOrderTimes;
        double chanceOfRunningOut;
        int recordsPerRead = RecordPager.PAGE;
        int reads;

        FakeTopic(int seed, boolean tellsOrderTimes) {
            this.random = new Random(seed * 7_919L);
            this.tellsOrderTimes = tellsOrderTimes;
            chanceOfRunningOut = random.nextBoolean() ? 0 : 0.2;
            recordsPerRead = 12 + random.nextInt(39);
            for (int partition = 0, count = 1 + random.nextInt(5); partition < count; partition++) {
                FakeLog log = new FakeLog();
                logs.add(log);
                log.start = log.end = random.nextInt(1_000);
                log.offsetsPerRead = 1L + random.nextInt(random.nextBoolean() ? 8 : 2_000);
                for (int i = 0, records = random.nextInt(200); i < records; i++) {
                    append(partition, random.nextInt(20) == 0 ? random.nextInt(300) : i + random.nextInt(3));
                    log.end += random.nextInt(10) == 0 ? random.nextInt(200) : 0;
                }
            }
        }

        static FakeTopic empty(int partitions) {
            FakeTopic topic = new FakeTopic(0, true);
            topic.chanceOfRunningOut = 0;
            topic.recordsPerRead = RecordPager.PAGE;
            topic.logs.clear();
            IntStream.range(0, partitions).forEach(any -> topic.logs.add(new FakeLog()));
            return topic;
        }

        void append(int partition, long timestamp) {
            FakeLog log = logs.get(partition);
            log.greatestTimestamp = Math.max(log.greatestTimestamp, timestamp);
            SampledRecord.Builder record =
                    SampledRecord.newBuilder().setOffset(log.end).setTimestamp(timestamp);
            log.records.put(log.end++, (tellsOrderTimes ? record.setOrderTime(log.greatestTimestamp) : record).build());
        }

        List<PlacedRecord> all() {
            return IntStream.range(0, logs.size())
                    .boxed()
                    .flatMap(index ->
                            logs.get(index).records.values().stream().map(record -> new PlacedRecord(index, record)))
                    .toList();
        }

        Map<Integer, Long> ends() {
            Map<Integer, Long> ends = new TreeMap<>();
            logs.forEach(log -> ends.put(ends.size(), log.end));
            return ends;
        }

        /** From one end to the other, as links do: a page knows nothing of the last but its positions. The oldest comes first. */
        List<PlacedRecord> pageThrough(boolean backward) {
            Map<Integer, Long> positions = ends();
            positions.replaceAll((index, end) -> backward ? end : logs.get(index).start);
            List<PlacedRecord> shown = new ArrayList<>();
            for (RecordPager pager = pager(positions, backward); pager.hasMore(); pager = pager(positions, backward)) {
                List<PlacedRecord> page = pager.page(backward);
                assertThat(page).hasSizeLessThanOrEqualTo(RecordPager.PAGE);
                assertThat(pager.positions()).isNotEqualTo(positions);
                shown.addAll(page);
                positions = pager.positions();
            }
            if (backward) {
                Collections.reverse(shown);
            }
            return shown;
        }

        RecordPager pager(Map<Integer, Long> positions, boolean backward) {
            List<PartitionCursor> cursors = new ArrayList<>();
            positions.forEach((index, offset) -> {
                FakeLog log = logs.get(index);
                RecordSource recordSource = (from, end, most) -> read(log, from, tellsOrderTimes ? end : log.end, most);
                cursors.add(
                        backward
                                ? PartitionCursor.backward(
                                        index, recordSource, recordsPerRead, new OffsetRange(log.start, offset))
                                : PartitionCursor.forward(
                                        index, recordSource, recordsPerRead, new OffsetRange(offset, log.end)));
            });
            return new RecordPager(cursors, () -> random.nextDouble() >= chanceOfRunningOut);
        }

        private RecordSample read(FakeLog log, long from, long end, int most) {
            reads++;
            assertThat(from).isBetween(log.start, log.end - 1);
            long reach = Math.min(end, from + log.offsetsPerRead);
            List<SampledRecord> records = log.records.subMap(from, reach).values().stream()
                    .limit(most)
                    .toList();
            long next = records.size() == most ? records.get(most - 1).getOffset() + 1 : reach;
            RecordSample.Builder sample =
                    RecordSample.newBuilder().addAllRecords(records).setNextOffset(next);
            if (tellsOrderTimes) {
                sample.setOrderTimeBefore(orderTimeBefore(log, from)).setOrderTimeReached(orderTimeBefore(log, next));
            }
            return sample.build();
        }

        private static long orderTimeBefore(FakeLog log, long offset) {
            Map.Entry<Long, SampledRecord> before = log.records.lowerEntry(offset);
            return before == null ? -1 : before.getValue().getOrderTime();
        }
    }
}
