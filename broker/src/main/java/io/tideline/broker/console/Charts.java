package io.tideline.broker.console;

import io.tideline.broker.inquiry.Pulse;
import io.tideline.broker.inquiry.Second;
import io.tideline.log.Buckets;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** The traffic of all nodes together. Each series is a JSON array with a value for each second, the newest last. */
record Charts(
        String produced,
        String fetched,
        String mean,
        String slowest,
        String producedNow,
        String fetchedNow,
        String latencyNow,
        String silent) {
    private static final double PERCENTILE = 0.99;
    private static final double NANOS_PER_MILLI = 1e6;

    static Charts of(Viewer viewer, Pulses pulses) {
        Map<Integer, CompletableFuture<Pulse>> asked = new TreeMap<>();
        viewer.image()
                .nodes()
                .forEach(node ->
                        asked.put(node.id(), viewer.sources().inquiries().pulse(node.id())));
        Map<Integer, Pulse> answers = new HashMap<>();
        asked.forEach((node, answer) -> answer.thenAccept(pulse -> answers.put(node, pulse))
                .exceptionally(silence -> null)
                .join());
        return of(
                pulses.with(answers),
                Shown.ranges(asked.keySet().stream()
                        .filter(node -> !answers.containsKey(node))
                        .toList()));
    }

    static Charts of(List<List<Second>> seconds, String silent) {
        List<Second> last = seconds.get(seconds.size() - 1);
        return new Charts(
                series(seconds, second -> sum(second, Second::getProducedBytes)),
                series(seconds, second -> sum(second, Second::getFetchedBytes)),
                series(seconds, Charts::meanMillis),
                series(seconds, Charts::percentileMillis),
                Shown.bytes(sum(last, Second::getProducedBytes)) + "/s",
                Shown.bytes(sum(last, Second::getFetchedBytes)) + "/s",
                Double.isNaN(meanMillis(last))
                        ? "No writes just now"
                        : String.format(Locale.ROOT, "%.1f ms on average", meanMillis(last)),
                silent);
    }

    private static String series(List<List<Second>> seconds, ToDoubleFunction<List<Second>> value) {
        return seconds.stream()
                .mapToDouble(second -> second.isEmpty() ? Double.NaN : value.applyAsDouble(second))
                .mapToObj(number -> Double.isNaN(number) ? "null" : Double.toString(Math.round(number * 100) / 100.0))
                .collect(Collectors.joining(",", "[", "]"));
    }

    private static long sum(List<Second> ofNodes, ToLongFunction<Second> value) {
        return ofNodes.stream().mapToLong(value).sum();
    }

    private static double meanMillis(List<Second> ofNodes) {
        return sum(ofNodes, Second::getProduceNanos) / NANOS_PER_MILLI / sum(ofNodes, Second::getProduceRequests);
    }

    /** Estimated within its bucket, as Prometheus does. */
    private static double percentileMillis(List<Second> ofNodes) {
        double rank = PERCENTILE * sum(ofNodes, Second::getProduceRequests);
        Duration[] bounds = Buckets.latency();
        double lower = 0;
        long below = 0;
        for (int i = 0; i < bounds.length && rank > 0; i++) {
            int bucket = i;
            long within = sum(
                    ofNodes, second -> bucket < second.getProduceBucketsCount() ? second.getProduceBuckets(bucket) : 0);
            double upper = bounds[i].toNanos() / NANOS_PER_MILLI;
            if (within >= rank) {
                return lower + (upper - lower) * (rank - below) / (within - below);
            }
            lower = upper;
            below = within;
        }
        return rank > 0 ? lower : Double.NaN;
    }
}
