package io.tideline.console;

import io.tideline.broker.query.RecordSample;

/** Where the committed records of one partition come from. */
interface RecordSource {
    /** The first records from an offset on. It may stop short of both limits, and a node of 0.1.0 reads past the end. */
    RecordSample read(long offset, long endExclusive, int maxRecords);
}
