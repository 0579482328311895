package io.tideline.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.NavigableMap;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code bin/simulate} runs other seeds, and replays one. */
class SimulationTest {
    private static final int MAX_FAILURES = 10;
    private static final int QUICK_SEEDS = 12;

    @Test
    void everySeedKeepsEveryPromise() {
        run(Integer.getInteger("firstSeed", 0), Integer.getInteger("seeds", QUICK_SEEDS));
    }

    @Test
    @Tag("slow")
    void laterSeedsKeepEveryPromiseToo() {
        run(QUICK_SEEDS, 200 - QUICK_SEEDS);
    }

    private static void run(int first, int seeds) {
        AtomicInteger next = new AtomicInteger(first);
        Queue<Simulation.Outcome> outcomes = new ConcurrentLinkedQueue<>();
        NavigableMap<Integer, Throwable> failures = new ConcurrentSkipListMap<>();
        IntStream.range(0, Runtime.getRuntime().availableProcessors())
                .parallel()
                .forEach(worker -> {
                    for (int seed = next.getAndIncrement();
                            seed < first + seeds && failures.size() < MAX_FAILURES;
                            seed = next.getAndIncrement()) {
                        try {
                            outcomes.add(new Simulation(seed).run());
                        } catch (RuntimeException | AssertionError failure) {
                            System.out.printf(
                                    "Seed %d failed; replay it with 'bin/simulate 1 %d': %s%n", seed, seed, failure);
                            failures.put(seed, failure);
                        }
                    }
                });

        if (!failures.isEmpty()) {
            throw new AssertionError(
                    "Seeds " + failures.keySet() + " failed",
                    failures.firstEntry().getValue());
        }
        ToLongFunction<ToLongFunction<Simulation.Outcome>> total =
                count -> outcomes.stream().mapToLong(count).sum();
        long partitions = total.applyAsLong(Simulation.Outcome::partitions);
        long givenUp = total.applyAsLong(Simulation.Outcome::givenUp);
        long trimmed = total.applyAsLong(Simulation.Outcome::trimmed);
        long purged = total.applyAsLong(Simulation.Outcome::purged);
        System.out.printf(
                "%d seeds passed, with %d acknowledged records, %d commits and %d transactions. Of %d partitions, %d were trimmed and %d compacted on every replica. Faults destroyed every copy of something in %d.%n",
                seeds,
                total.applyAsLong(Simulation.Outcome::acknowledged),
                total.applyAsLong(Simulation.Outcome::commits),
                total.applyAsLong(Simulation.Outcome::transfers),
                partitions,
                trimmed,
                purged,
                givenUp);
        long handovers = total.applyAsLong(Simulation.Outcome::handovers);
        long upgrades = total.applyAsLong(Simulation.Outcome::upgrades);
        long moves = total.applyAsLong(Simulation.Outcome::moves);
        System.out.printf(
                "There were %d handovers, %d moves and %d upgrades, and %d partitions had an unclean election.%n",
                handovers, moves, upgrades, total.applyAsLong(Simulation.Outcome::unclean));
        assertThat(Math.min(handovers, moves)).isGreaterThanOrEqualTo(seeds / 2 - 10);
        assertThat(upgrades).isGreaterThanOrEqualTo(seeds / 10 - 10);
        // Such partitions escape the last checks, so a run in which they abound proves little.
        assertThat(givenUp).isLessThanOrEqualTo(10 + partitions / 10);
        // Nor does one in which little was cleaned.
        assertThat(Math.min(trimmed, purged)).isGreaterThanOrEqualTo(seeds / 2 - 10);
    }

    @Test
    void aSeedReplaysExactly() {
        assertThat(new Simulation(7).run()).isEqualTo(new Simulation(7).run()).isNotEqualTo(new Simulation(8).run());
    }
}
