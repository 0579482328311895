package io.tideline.broker.console;

import io.tideline.broker.inquiry.Excerpt;

/** Where the committed records of one partition come from. */
interface Excerpts {
    /** The first records from an offset on. It may stop short of both limits, and a node of 0.1.0 reads past the end. */
    Excerpt read(long offset, long endExclusive, int maxRecords);
}
