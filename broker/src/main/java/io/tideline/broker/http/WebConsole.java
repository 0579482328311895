package io.tideline.broker.http;

/** The pages that a node serves beside its metrics and probes. Safe for any thread. */
public interface WebConsole {
    /** Whether the answer may read records for seconds, and so must not keep other pages waiting. */
    boolean readsRecords(WebRequest request);

    /** Blocks. */
    WebResponse answer(WebRequest request);
}
