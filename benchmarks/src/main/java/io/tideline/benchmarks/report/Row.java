package io.tideline.benchmarks.report;

import org.jspecify.annotations.Nullable;

/** A line of the table. One with no target gives context to its neighbours. */
public record Row(
        String label,
        Statistic statistic,
        Better better,
        int decimals,
        @Nullable RowTarget target) {
    /** Decides which of two Kafkas Tideline is held against. */
    public enum Better {
        LOWER,
        HIGHER
    }

    /** A total of events. */
    public static Row count(String label, @Nullable RowTarget target) {
        return new Row(label, Statistic.SUM, Better.LOWER, 0, target);
    }

    /** A time or a cost. */
    public static Row median(String label, int decimals, @Nullable RowTarget target) {
        return new Row(label, Statistic.MEDIAN, Better.LOWER, decimals, target);
    }

    public static Row worst(String label, int decimals, @Nullable RowTarget target) {
        return new Row(label, Statistic.MAXIMUM, Better.LOWER, decimals, target);
    }

    /** The median of a rate or a capacity. */
    public static Row rate(String label, int decimals, @Nullable RowTarget target) {
        return new Row(label, Statistic.MEDIAN, Better.HIGHER, decimals, target);
    }

    public Sample sample(double value) {
        return new Sample(this, value);
    }
}
