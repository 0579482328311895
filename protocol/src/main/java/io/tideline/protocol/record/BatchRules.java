package io.tideline.protocol.record;

/**
 * The limits that a topic and a request's version put on a batch.
 *
 * @param maxBatchBytes the limit on the batch as it is sent, so after compression
 * @param maxRecordBytes the limit on each record of a compressed batch, once decompressed
 * @param keysRequired true for a compacted topic
 * @param zstdAllowed true from version 7 of Produce
 * @param earliestMillis the lowest timestamp that a record may have, unless it has none
 */
public record BatchRules(
        int maxBatchBytes,
        int maxRecordBytes,
        boolean keysRequired,
        boolean zstdAllowed,
        long earliestMillis,
        long latestMillis) {}
