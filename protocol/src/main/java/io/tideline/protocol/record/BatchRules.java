package io.tideline.protocol.record;

/**
 * What a topic and a request's version demand of a batch.
 *
 * @param maxBatchBytes the limit on the batch as it is sent, so after compression
 * @param keysRequired true for a compacted topic
 * @param zstdAllowed true from version 7 of Produce
 */
public record BatchRules(int maxBatchBytes, boolean keysRequired, boolean zstdAllowed) {}
