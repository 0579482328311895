package io.tideline.console;

import io.tideline.broker.metrics.TrafficRecorder;
import io.tideline.broker.query.TrafficHistory;
import io.tideline.broker.query.TrafficSample;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Remembers each node's traffic history, so that the charts' past does not change when a node goes down. Safe for any
 * thread.
 */
final class TrafficSamples {
    private final LongSupplier nanoTime;
    private final Map<Integer, NavigableMap<Long, TrafficSample>> byNode = new HashMap<>();

    TrafficSamples(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    /**
     * Merges new histories, and returns all nodes' samples for each second, the newest last. Samples are aligned by
     * age, so the nodes' clocks need not agree.
     */
    synchronized List<List<TrafficSample>> with(Map<Integer, TrafficHistory> answers) {
        long now = TimeUnit.NANOSECONDS.toSeconds(nanoTime.getAsLong());
        answers.forEach((node, traffic) -> {
            NavigableMap<Long, TrafficSample> known = byNode.computeIfAbsent(node, any -> new TreeMap<>());
            for (int i = 0; i < traffic.getSecondsCount(); i++) {
                known.put(now + 1 - traffic.getSecondsCount() + i, traffic.getSeconds(i));
            }
        });
        long first = now + 1 - TrafficRecorder.SECONDS;
        byNode.values().forEach(known -> known.headMap(first).clear());
        return LongStream.rangeClosed(first, now)
                .mapToObj(second -> byNode.values().stream()
                        .flatMap(known -> Stream.ofNullable(known.get(second)))
                        .toList())
                .toList();
    }
}
