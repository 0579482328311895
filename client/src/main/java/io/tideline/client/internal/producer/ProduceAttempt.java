package io.tideline.client.internal.producer;

import io.tideline.client.RefusedException;
import io.tideline.client.TopicPartition;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ConnectionException;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.ProduceResponse.PartitionProduceResponse;
import java.util.List;

/** How one attempt to write a batch ended. */
public sealed interface ProduceAttempt {
    /** A negative offset is unknown, and a negative time leaves the records their own. */
    record Written(long baseOffset, long appendTimeMillis) implements ProduceAttempt {}

    /**
     * {@code certain} says that this attempt has written nothing to the log, and never will. {@code badRecords} is how
     * many the leader has named as being at fault.
     */
    record Failed(Throwable cause, boolean certain, int badRecords) implements ProduceAttempt {
        Failed(Throwable cause, boolean certain) {
            this(cause, certain, 0);
        }

        boolean is(ErrorCode... errors) {
            return cause instanceof RefusedException refusal && List.of(errors).contains(ClientErrors.codeOf(refusal));
        }
    }

    static ProduceAttempt of(TopicPartition partition, PartitionProduceResponse response, boolean fromTideline) {
        if (response.errorCode() == ErrorCode.NONE.code()) {
            return new Written(response.baseOffset(), response.logAppendTimeMs());
        }
        RefusedException refusal =
                ClientErrors.refusalOf(response.errorCode(), response.errorMessage(), "write to " + partition);
        return new Failed(
                refusal,
                switch (ClientErrors.codeOf(refusal)) {
                    case REQUEST_TIMED_OUT, NOT_ENOUGH_REPLICAS_AFTER_APPEND, NETWORK_EXCEPTION, UNKNOWN_SERVER_ERROR ->
                        false;
                    // Kafka also answers so for a batch that it has appended, and then lost the lead or the disk.
                    case NOT_LEADER_OR_FOLLOWER, KAFKA_STORAGE_ERROR, UNKNOWN_TOPIC_OR_PARTITION -> fromTideline;
                    default -> true;
                },
                response.recordErrors().size());
    }

    static ProduceAttempt of(Throwable failure) {
        return new Failed(failure, !(failure instanceof ConnectionException broken && broken.wasSent()));
    }
}
