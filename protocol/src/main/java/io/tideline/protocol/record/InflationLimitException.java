package io.tideline.protocol.record;

import io.tideline.protocol.wire.MalformedException;

/** Distinct from other malformed data because a producer can fix it, by sending smaller batches. */
final class InflationLimitException extends MalformedException {
    private static final long serialVersionUID = 1L;

    InflationLimitException() {
        super("the records inflate to more than " + RecordBatch.MAX_INFLATED_BYTES + " bytes");
    }
}
