package io.tideline.history;

import java.util.List;
import java.util.stream.Collectors;

/**
 * What a {@link History} makes of a cluster's contents.
 *
 * @param acknowledged how many values the cluster had promised to keep
 */
public record Verdict(int acknowledged, List<Anomaly> anomalies) {
    private static final int MAX_SHOWN = 5;

    public Verdict {
        anomalies = List.copyOf(anomalies);
    }

    public long count(Anomaly.Kind kind) {
        return anomalies.stream().filter(anomaly -> anomaly.kind() == kind).count();
    }

    /** Throws an {@link AssertionError} on any anomaly, and also if nothing was acknowledged, which proves nothing. */
    public void assertIntact() {
        if (acknowledged == 0 || !anomalies.isEmpty()) {
            throw new AssertionError(toString());
        }
    }

    @Override
    public String toString() {
        return acknowledged + " acknowledged, " + anomalies.size() + " anomalies"
                + anomalies.stream()
                        .limit(MAX_SHOWN)
                        .map(anomaly -> "\n  " + anomaly.kind() + ": " + anomaly.description())
                        .collect(Collectors.joining());
    }
}
