package io.tideline.benchmarks.report;

import org.jspecify.annotations.Nullable;

/** A line of the table. One with no target gives context to its neighbours. */
public record Row(
        String label,
        Statistic statistic,
        int decimals,
        @Nullable RowTarget target) {
    /** A total of events. */
    public static Row count(String label, @Nullable RowTarget target) {
        return new Row(label, Statistic.SUM, 0, target);
    }

    public static Row median(String label, int decimals, @Nullable RowTarget target) {
        return new Row(label, Statistic.MEDIAN, decimals, target);
    }

    public Sample sample(double value) {
        return new Sample(this, value);
    }
}
