package io.tideline.broker.console;

import io.tideline.broker.inquiry.Pulse;
import io.tideline.broker.inquiry.Second;
import io.tideline.broker.metrics.PulseTaker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Remembers what each node has said of its traffic, so that the past does not change when one goes down. For any thread. */
final class Pulses {
    private final LongSupplier nanoTime;
    private final Map<Integer, NavigableMap<Long, Second>> byNode = new HashMap<>();

    Pulses(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    /** Seconds are placed by their age, so the nodes' clocks need not agree. Returns all nodes' for each, the newest last. */
    synchronized List<List<Second>> with(Map<Integer, Pulse> answers) {
        long now = TimeUnit.NANOSECONDS.toSeconds(nanoTime.getAsLong());
        answers.forEach((node, pulse) -> {
            NavigableMap<Long, Second> known = byNode.computeIfAbsent(node, any -> new TreeMap<>());
            for (int i = 0; i < pulse.getSecondsCount(); i++) {
                known.put(now + 1 - pulse.getSecondsCount() + i, pulse.getSeconds(i));
            }
        });
        long first = now + 1 - PulseTaker.SECONDS;
        byNode.values().forEach(known -> known.headMap(first).clear());
        return LongStream.rangeClosed(first, now)
                .mapToObj(second -> byNode.values().stream()
                        .flatMap(known -> Stream.ofNullable(known.get(second)))
                        .toList())
                .toList();
    }
}
