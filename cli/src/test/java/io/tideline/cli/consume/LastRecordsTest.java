package io.tideline.cli.consume;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.client.ReceivedRecord;
import io.tideline.client.TopicPartition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LastRecordsTest {
    private final List<ReceivedRecord<byte[], byte[]>> log = new ArrayList<>();
    private final Map<TopicPartition, Long> starts = new HashMap<>();
    private final Map<TopicPartition, Long> ends = new HashMap<>();
    private long scanned;

    @Test
    void exactlyTheLastAreFoundWhateverTheGapsAndTheClocks() {
        for (int seed = 0; seed < Integer.getInteger("seeds", 500); seed++) {
            Random random = new Random(seed);
            fill(random, 1 + random.nextInt(5), random.nextInt(200), seed % 2 == 0 ? 1 : 50);
            int count = random.nextInt(60);

            assertThat(from(find(count))).as("seed %s", seed).containsExactlyInAnyOrderElementsOf(lastOfAll(count));
        }
    }

    @Test
    void longLogIsReadOnlyNearItsEnd() {
        fill(new Random(1), 3, 20_000, 1);

        assertThat(from(find(10))).isEqualTo(log.subList(log.size() - 10, log.size()));
        assertThat(scanned).isLessThan(500);
    }

    private void fill(Random random, int partitions, int records, int clockSpread) {
        log.clear();
        starts.clear();
        ends.clear();
        for (int index = 0; index < partitions; index++) {
            starts.put(new TopicPartition("t", index), (long) random.nextInt(100));
        }
        ends.putAll(starts);
        for (int time = 0; time < records; time++) {
            TopicPartition partition =
                    new TopicPartition("t", Math.min(random.nextInt(partitions), random.nextInt(partitions)));
            long offset = ends.get(partition);
            log.add(new ReceivedRecord<>(partition, offset, time + random.nextInt(clockSpread), null, null, List.of()));
            ends.put(partition, offset + 1 + (random.nextInt(5) == 0 ? random.nextInt(300) : 0));
        }
    }

    private Map<TopicPartition, Long> find(int count) {
        return LastRecords.find(count, starts, ends, (from, to, sink) -> {
            List<ReceivedRecord<byte[], byte[]>> stretch = from(from).stream()
                    .filter(record -> record.offset() < to.get(record.topicPartition()))
                    .toList();
            scanned += sink.take(stretch).size();
        });
    }

    private List<ReceivedRecord<byte[], byte[]>> from(Map<TopicPartition, Long> offsets) {
        return log.stream()
                .filter(record -> record.offset() >= offsets.getOrDefault(record.topicPartition(), Long.MAX_VALUE))
                .toList();
    }

    /** The rule itself, with the whole log in view. */
    private List<ReceivedRecord<byte[], byte[]>> lastOfAll(int count) {
        List<ReceivedRecord<byte[], byte[]>> left = new ArrayList<>(log);
        List<ReceivedRecord<byte[], byte[]>> taken = new ArrayList<>();
        while (taken.size() < count && !left.isEmpty()) {
            Map<TopicPartition, ReceivedRecord<byte[], byte[]>> newest = new HashMap<>();
            left.forEach(record -> newest.put(record.topicPartition(), record));
            taken.add(Collections.max(
                    newest.values(),
                    Comparator.<ReceivedRecord<byte[], byte[]>>comparingLong(ReceivedRecord::timestampMillis)
                            .thenComparing(ReceivedRecord::topicPartition)));
            left.remove(taken.get(taken.size() - 1));
        }
        return taken;
    }
}
