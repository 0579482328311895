package io.tideline.broker.metrics;

import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricMetadata;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** A metric with one series for each item. It is built for each scrape, so that a series disappears with its item. */
record MetricFamily<T>(String name, String help, ToDoubleFunction<T> value) {
    private static final String COUNTER_SUFFIX = "_total";

    /** An item whose value is NaN gets no series. */
    MetricSnapshot of(List<T> things, Function<T, Labels> labels) {
        Stream<T> known = things.stream().filter(thing -> !Double.isNaN(value.applyAsDouble(thing)));
        if (name.endsWith(COUNTER_SUFFIX)) {
            return new CounterSnapshot(
                    new MetricMetadata(name.substring(0, name.length() - COUNTER_SUFFIX.length()), help),
                    known.map(thing -> CounterSnapshot.CounterDataPointSnapshot.builder()
                                    .value(value.applyAsDouble(thing))
                                    .labels(labels.apply(thing))
                                    .build())
                            .toList());
        }
        return new GaugeSnapshot(
                new MetricMetadata(name, help),
                known.map(thing -> GaugeSnapshot.GaugeDataPointSnapshot.builder()
                                .value(value.applyAsDouble(thing))
                                .labels(labels.apply(thing))
                                .build())
                        .toList());
    }
}
