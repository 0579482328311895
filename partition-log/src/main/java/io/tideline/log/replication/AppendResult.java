package io.tideline.log.replication;

import io.tideline.protocol.Refusal;

/** What a leader did with a producer's batch. */
public sealed interface AppendResult {
    /** The batch is in the leader's log, from this attempt or an earlier one, and is not necessarily committed. */
    record Appended(long baseOffset, long endOffset, long maxTimestamp) implements AppendResult {}

    /** Nothing was written. */
    record Refused(Refusal refusal) implements AppendResult {}
}
