package io.tideline.broker.metrics;

import io.tideline.broker.config.HeapBudgets;

/**
 * Bounds the size of one scrape. Each line repeats its labels, so the text can be far larger than the state that it
 * shows.
 */
final class ScrapeBudget {
    private static final long BYTES = HeapBudgets.ofThisProcess().scrapeBytes();
    private static final int BYTES_PER_LINE = 90;

    /** A character is at most three bytes, escaped or not. */
    private static final int MAX_BYTES_PER_CHAR = 3;

    private long leftBytes = BYTES;
    private long omittedSeries;

    /** Takes room for that many more series, if there is enough. A topic's name is ASCII, but a group's may not be. */
    boolean admits(int series, String topic, String group) {
        long bytes = (long) series * (BYTES_PER_LINE + topic.length() + MAX_BYTES_PER_CHAR * group.length());
        boolean fits = bytes <= leftBytes;
        leftBytes -= fits ? bytes : 0;
        omittedSeries += fits ? 0 : series;
        return fits;
    }

    long omittedSeries() {
        return omittedSeries;
    }
}
