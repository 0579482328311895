package io.tideline.broker.api;

import io.tideline.protocol.ErrorCode;

/** Replaces an error that the clients of an older version would take for fatal with the one that Kafka sends them. */
public final class VersionedErrors {
    private static final int FIRST_FETCH_WITH_STORAGE_ERROR = 6;
    private static final int FIRST_TXN_OFFSET_COMMIT_WITH_LOAD_IN_PROGRESS = 2;
    private static final int FIRST_TXN_OFFSET_COMMIT_WITH_CONSUMER_ERRORS = 6;

    private VersionedErrors() {}

    public static ErrorCode ofFetch(ErrorCode error, int version) {
        return error == ErrorCode.KAFKA_STORAGE_ERROR && version < FIRST_FETCH_WITH_STORAGE_ERROR
                ? ErrorCode.NOT_LEADER_OR_FOLLOWER
                : error;
    }

    public static ErrorCode ofTxnOffsetCommit(ErrorCode error, int version) {
        if (error == ErrorCode.PRODUCER_FENCED) {
            // No version has this one.
            return ErrorCode.INVALID_PRODUCER_EPOCH;
        }
        if ((error == ErrorCode.STALE_MEMBER_EPOCH || error == ErrorCode.GROUP_ID_NOT_FOUND)
                && version < FIRST_TXN_OFFSET_COMMIT_WITH_CONSUMER_ERRORS) {
            // Older producers know only the classic protocol's error for a stale member.
            return ErrorCode.ILLEGAL_GENERATION;
        }
        return error == ErrorCode.COORDINATOR_LOAD_IN_PROGRESS
                        && version < FIRST_TXN_OFFSET_COMMIT_WITH_LOAD_IN_PROGRESS
                ? ErrorCode.COORDINATOR_NOT_AVAILABLE
                : error;
    }
}
