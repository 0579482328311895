package io.tideline.protocol.record;

import io.tideline.protocol.wire.MalformedException;

/** Told apart from other bad data because a producer can repair it, by sending smaller batches. */
final class InflationLimitException extends MalformedException {
    private static final long serialVersionUID = 1L;

    InflationLimitException() {
        super("the records inflate to more than " + RecordBatch.MAX_INFLATED_BYTES + " bytes");
    }
}
