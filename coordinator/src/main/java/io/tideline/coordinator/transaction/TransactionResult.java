package io.tideline.coordinator.transaction;

import io.tideline.protocol.ErrorCode;

/**
 * A transaction coordinator's answer. If it has no error, the state that it reports is durable.
 *
 * @param holder the producer id and epoch to send from now on
 * @param serial the number of the id's latest transaction
 */
public record TransactionResult(ErrorCode error, ProducerIdAndEpoch holder, long serial) {
    public static TransactionResult of(ErrorCode error) {
        return new TransactionResult(error, ProducerIdAndEpoch.NONE, 0);
    }
}
