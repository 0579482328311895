package io.tideline.coordinator.transaction;

import io.tideline.protocol.ErrorCode;

/**
 * A coordinator's answer. With no error, it is durable.
 *
 * @param holder what the producer is to send from now on
 * @param serial of the id's latest transaction
 */
public record TransactionResult(ErrorCode error, ProducerIdAndEpoch holder, long serial) {
    public static TransactionResult of(ErrorCode error) {
        return new TransactionResult(error, ProducerIdAndEpoch.NONE, 0);
    }
}
