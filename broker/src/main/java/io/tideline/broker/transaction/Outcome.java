package io.tideline.broker.transaction;

import io.tideline.protocol.ErrorCode;

/**
 * A coordinator's answer. With no error, it is durable.
 *
 * @param holder what the producer is to send from now on
 * @param serial of the id's latest transaction
 */
public record Outcome(ErrorCode error, Identity holder, long serial) {
    public static Outcome of(ErrorCode error) {
        return new Outcome(error, Identity.NONE, 0);
    }
}
