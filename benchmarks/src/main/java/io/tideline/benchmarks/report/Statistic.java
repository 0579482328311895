package io.tideline.benchmarks.report;

import java.util.Arrays;
import java.util.List;

/** How a row's samples become one figure. */
public enum Statistic {
    MEDIAN,
    MAXIMUM,
    SUM;

    public double of(List<Double> samples) {
        double[] sorted =
                samples.stream().mapToDouble(Double::doubleValue).sorted().toArray();
        return switch (this) {
            case MEDIAN -> (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
            case MAXIMUM -> sorted[sorted.length - 1];
            case SUM -> Arrays.stream(sorted).sum();
        };
    }
}
