package io.tideline.log.store;

import static io.tideline.log.fake.Batches.orders;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.log.fake.Batches;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.fake.TaskQueue;
import io.tideline.log.fake.TestStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Appends, truncates, deletes and checkpoints at random, with the threads interleaved at random, and crashes at a random
 * disk operation, during recovery too. The store must come back as it was after some change no earlier than the last one
 * that it called durable. {@code -Dseeds=N} runs more.
 */
class RandomCrashTest {
    private final MemoryDisk disk = new MemoryDisk();
    private final Map<Integer, ReplicaLog> logs = new TreeMap<>();
    private final Map<Integer, List<String>> contents = new TreeMap<>();
    private final List<Map<Integer, List<String>>> history = new ArrayList<>();
    private final List<ReplicaLog> beingCut = new ArrayList<>();
    private Random random;
    private TestStore node;
    private int durableStep;
    private int written;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 40));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void comesBackWithEverythingItCalledDurable(int seed) throws IOException {
        random = new Random(seed);
        remember();
        for (int life = 0; life < 5; life++) {
            Map<Integer, List<String>> foreseen = inspect();
            recover();
            assertThat(readBack()).as("what a tool read of life %d", life).isEqualTo(foreseen);
            assertThat(history.subList(durableStep, history.size()).contains(readBack()))
                    .as("life %d has what was durable", life)
                    .isTrue();
            history.clear();
            durableStep = 0;
            remember();

            disk.crashAfter(random.nextInt(600));
            for (int step = 0; step < 400 && node.failures.isEmpty(); step++) {
                act();
                for (int i = random.nextInt(12); i > 0; i--) {
                    List<TaskQueue> queues = node.queues();
                    queues.get(random.nextInt(queues.size())).runOne();
                }
            }
            assertThat(node.failures).allSatisfy(failure -> assertThat(failure).hasMessage("crashed"));
            maybeCutPower();
        }
    }

    /** Any change that it made would crash the disk. */
    private Map<Integer, List<String>> inspect() throws IOException {
        disk.crashAfter(0);
        Map<Integer, List<String>> found = new TreeMap<>();
        for (StoppedStore.Log log : new StoppedStore(disk, MemoryDisk.ROOT, LastRun.Ending.NEVER_USED).logs()) {
            List<String> values = new ArrayList<>();
            assertThat(log.verify(batch -> values.addAll(batch.records().stream()
                            .map(record -> new String(record.value(), UTF_8))
                            .toList())))
                    .isEmpty();
            found.put(log.name().partition().index(), values);
        }
        return found;
    }

    private void recover() {
        while (true) {
            disk.crashAfter(random.nextInt(3) == 0 ? random.nextInt(40) : Long.MAX_VALUE);
            try {
                node = TestStore.open(disk, random);
                disk.crashAfter(Long.MAX_VALUE);
                return;
            } catch (UncheckedIOException failure) {
                assertThat(failure).hasRootCauseMessage("crashed");
                maybeCutPower();
            }
        }
    }

    private void maybeCutPower() {
        switch (random.nextInt(4)) {
            case 0 -> {}
            case 1 -> disk.cutPower();
            default -> disk.cutPower(random);
        }
    }

    private Map<Integer, List<String>> readBack() {
        logs.clear();
        contents.clear();
        beingCut.clear();
        for (ReplicaLog log : node.store.logs()) {
            logs.put(log.name().partition().index(), log);
            contents.put(log.name().partition().index(), List.copyOf(node.values(log)));
        }
        return contents;
    }

    private void act() {
        int partition = random.nextInt(3);
        ReplicaLog log = logs.get(partition);
        int dice = random.nextInt(100);
        if (log == null) {
            logs.put(partition, node.store.create(orders(partition)));
            changed(partition, List.of());
        } else if (beingCut.contains(log) || dice < 3) {
            node.store.checkpoint(() -> {});
        } else if (dice < 4) {
            node.store.delete(logs.remove(partition));
            contents.remove(partition);
            remember();
            log.whenDurable(durable());
        } else if (dice < 8 && log.state().endOffset() > 0) {
            int end = (int) log.state().endOffset();
            truncate(partition, log, end - 1 - random.nextInt(random.nextBoolean() ? end : Math.min(end, 4)));
        } else {
            String value = Batches.padded("record " + written++, random.nextInt(random.nextBoolean() ? 200 : 20_000));
            Batches.append(log, 0, Batches.of(value));
            List<String> values = new ArrayList<>(contents.get(partition));
            values.add(value);
            changed(partition, values);
        }
    }

    private void truncate(int partition, ReplicaLog log, int offset) {
        beingCut.add(log);
        log.planTruncation(
                offset,
                cut -> {
                    beingCut.remove(log);
                    log.truncate(cut);
                    changed(partition, List.copyOf(contents.get(partition).subList(0, offset)));
                },
                unreadable -> {
                    throw new UncheckedIOException(unreadable);
                });
    }

    private void changed(int partition, List<String> values) {
        contents.put(partition, values);
        remember();
        logs.get(partition).whenDurable(durable());
    }

    private void remember() {
        history.add(Map.copyOf(contents));
    }

    private Runnable durable() {
        int step = history.size() - 1;
        return () -> durableStep = step;
    }
}
