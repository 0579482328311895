package io.tideline.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.broker.query.TrafficHistory;
import io.tideline.broker.query.TrafficSample;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ChartsTest {
    private long seconds = 1_000;
    private final TrafficSamples traffic = new TrafficSamples(() -> TimeUnit.SECONDS.toNanos(seconds));

    @Test
    void aNodeThatGoesDownKeepsItsShareOfThePast() {
        traffic.with(Map.of(1, produced(10, 20), 2, produced(1, 2)));
        seconds++;

        Charts charts = Charts.of(traffic.with(Map.of(2, produced(1, 2, 3))), "1");

        assertThat(charts.produced()).endsWith("null,11.0,22.0,3.0]");
    }

    @Test
    void latencyIsThatOfAllNodesTogether() {
        // The bounds begin 0.25, 0.5, 1, 2 and 5 ms.
        TrafficSample quick = TrafficSample.newBuilder()
                .setProduceRequests(98)
                .setProduceNanos(94_000_000)
                .addAllProduceBuckets(List.of(0L, 0L, 98L, 98L, 98L))
                .build();
        TrafficSample slow = TrafficSample.newBuilder()
                .setProduceRequests(2)
                .setProduceNanos(6_000_000)
                .addAllProduceBuckets(List.of(0L, 0L, 0L, 0L, 2L))
                .build();

        Charts charts = Charts.of(List.of(List.of(TrafficSample.getDefaultInstance()), List.of(quick, slow)), "");

        assertThat(charts.mean()).isEqualTo("[null,1.0]");
        assertThat(charts.slowest()).isEqualTo("[null,3.5]");
    }

    private static TrafficHistory produced(long... bytes) {
        return TrafficHistory.newBuilder()
                .addAllSeconds(LongStream.of(bytes)
                        .mapToObj(one ->
                                TrafficSample.newBuilder().setProducedBytes(one).build())
                        .toList())
                .build();
    }
}
