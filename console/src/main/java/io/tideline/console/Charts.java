package io.tideline.console;

import io.tideline.broker.query.TrafficHistory;
import io.tideline.broker.query.TrafficSample;
import io.tideline.protocol.metrics.LatencyBuckets;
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

    static Charts of(Viewer viewer, TrafficSamples traffic) {
        Map<Integer, CompletableFuture<TrafficHistory>> asked = new TreeMap<>();
        viewer.image()
                .nodes()
                .forEach(node -> asked.put(node.id(), viewer.sources().queries().traffic(node.id())));
        Map<Integer, TrafficHistory> answers = new HashMap<>();
        asked.forEach((node, answer) -> answer.thenAccept(history -> answers.put(node, history))
                .exceptionally(silence -> null)
                .join());
        return of(
                traffic.with(answers),
                DisplayFormat.ranges(asked.keySet().stream()
                        .filter(node -> !answers.containsKey(node))
                        .toList()));
    }

    static Charts of(List<List<TrafficSample>> seconds, String silent) {
        List<TrafficSample> last = seconds.get(seconds.size() - 1);
        return new Charts(
                series(seconds, second -> sum(second, TrafficSample::getProducedBytes)),
                series(seconds, second -> sum(second, TrafficSample::getFetchedBytes)),
                series(seconds, Charts::meanMillis),
                series(seconds, Charts::percentileMillis),
                DisplayFormat.bytes(sum(last, TrafficSample::getProducedBytes)) + "/s",
                DisplayFormat.bytes(sum(last, TrafficSample::getFetchedBytes)) + "/s",
                Double.isNaN(meanMillis(last))
                        ? "No writes just now"
                        : String.format(Locale.ROOT, "%.1f ms on average", meanMillis(last)),
                silent);
    }

    private static String series(List<List<TrafficSample>> seconds, ToDoubleFunction<List<TrafficSample>> value) {
        return seconds.stream()
                .mapToDouble(second -> second.isEmpty() ? Double.NaN : value.applyAsDouble(second))
                .mapToObj(number -> Double.isNaN(number) ? "null" : Double.toString(Math.round(number * 100) / 100.0))
                .collect(Collectors.joining(",", "[", "]"));
    }

    private static long sum(List<TrafficSample> ofNodes, ToLongFunction<TrafficSample> value) {
        return ofNodes.stream().mapToLong(value).sum();
    }

    private static double meanMillis(List<TrafficSample> ofNodes) {
        return sum(ofNodes, TrafficSample::getProduceNanos)
                / NANOS_PER_MILLI
                / sum(ofNodes, TrafficSample::getProduceRequests);
    }

    /** Estimated within its bucket, as Prometheus does. */
    private static double percentileMillis(List<TrafficSample> ofNodes) {
        double rank = PERCENTILE * sum(ofNodes, TrafficSample::getProduceRequests);
        Duration[] bounds = LatencyBuckets.latency();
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
