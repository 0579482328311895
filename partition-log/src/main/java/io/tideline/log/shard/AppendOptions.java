package io.tideline.log.shard;

/**
 * How one batch is to be appended.
 *
 * @param awaitsCommit whether the producer has asked for {@code acks=all}
 * @param stampsAppendTime whether the topic has {@code LogAppendTime}
 * @param startsAtZero whether the producer's epoch is this transaction's own, so that its first batch here has sequence 0
 * @param sentBytes what the batch took in the request, which counts as the replica's traffic
 */
public record AppendOptions(boolean awaitsCommit, boolean stampsAppendTime, boolean startsAtZero, int sentBytes) {}
