package io.tideline.broker.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.distribution.HistogramSnapshot;
import io.tideline.broker.query.TrafficHistory;
import io.tideline.broker.query.TrafficSample;
import io.tideline.protocol.message.Apis;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Keeps the last two minutes of a node's traffic, for the console's charts. Safe for any thread. */
public final class TrafficRecorder {
    public static final int SECONDS = 120;

    private final Counter produced;
    private final Counter fetched;
    private final Timer produceRequests;
    private final Deque<TrafficSample> seconds = new ArrayDeque<>();
    private TrafficSample totals;

    /** The node's listeners must be open, since they register the meters. */
    public TrafficRecorder(MeterRegistry meters) {
        this.produced = meters.get("tideline.produce.bytes").counter();
        this.fetched = meters.get("tideline.fetch.bytes").counter();
        this.produceRequests = meters.get("tideline.listener.requests")
                .tag("api", Apis.PRODUCE.name())
                .timer();
        this.totals = readTotals();
    }

    /** To be called once a second. */
    public synchronized void tick() {
        TrafficSample now = readTotals();
        TrafficSample.Builder second = TrafficSample.newBuilder()
                .setProducedBytes(now.getProducedBytes() - totals.getProducedBytes())
                .setFetchedBytes(now.getFetchedBytes() - totals.getFetchedBytes())
                .setProduceRequests(now.getProduceRequests() - totals.getProduceRequests())
                .setProduceNanos(now.getProduceNanos() - totals.getProduceNanos());
        for (int i = 0; i < now.getProduceBucketsCount(); i++) {
            second.addProduceBuckets(now.getProduceBuckets(i) - totals.getProduceBuckets(i));
        }
        totals = now;
        seconds.add(second.build());
        if (seconds.size() > SECONDS) {
            seconds.remove();
        }
    }

    public synchronized TrafficHistory history() {
        return TrafficHistory.newBuilder().addAllSeconds(seconds).build();
    }

    private TrafficSample readTotals() {
        HistogramSnapshot requests = produceRequests.takeSnapshot();
        return TrafficSample.newBuilder()
                .setProducedBytes((long) produced.count())
                .setFetchedBytes((long) fetched.count())
                .setProduceRequests(requests.count())
                .setProduceNanos((long) requests.total(TimeUnit.NANOSECONDS))
                .addAllProduceBuckets(Stream.of(requests.histogramCounts())
                        .map(bucket -> (long) bucket.count())
                        .toList())
                .build();
    }
}
