package io.tideline.console;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.tideline.protocol.ErrorCode;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Why a page cannot be shown or an action taken. The message is for the user, and is shown as text. */
sealed class ProblemException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** A partition's leader is changing, or is slow to answer. A retry with newer metadata may succeed. */
    static final class LeaderUnsettled extends ProblemException {
        private static final long serialVersionUID = 1;

        LeaderUnsettled(String message) {
            super(HttpResponseStatus.SERVICE_UNAVAILABLE, message);
        }
    }

    private static final Set<ErrorCode> LEADER_CHANGES = EnumSet.of(
            ErrorCode.NOT_LEADER_OR_FOLLOWER, ErrorCode.LEADER_NOT_AVAILABLE, ErrorCode.OFFSET_NOT_AVAILABLE);

    private final transient HttpResponseStatus status;

    ProblemException(HttpResponseStatus status, String message) {
        super(message);
        this.status = status;
    }

    static ProblemException badInput(String message) {
        return new ProblemException(HttpResponseStatus.BAD_REQUEST, message);
    }

    /** Throws unless the code is {@code NONE}. {@code message} is the node's error message, if it gave one. */
    static void check(int errorCode, @Nullable String message) {
        ErrorCode error = ErrorCode.of(errorCode);
        if (LEADER_CHANGES.contains(error)) {
            throw new LeaderUnsettled(explain(error));
        }
        if (error != ErrorCode.NONE) {
            throw new ProblemException(
                    error.name().endsWith("AUTHORIZATION_FAILED")
                            ? HttpResponseStatus.FORBIDDEN
                            : HttpResponseStatus.CONFLICT,
                    message == null || message.isEmpty() ? explain(error) : message);
        }
    }

    static String explain(ErrorCode error) {
        return switch (error) {
            case TRANSACTIONAL_ID_AUTHORIZATION_FAILED -> "No ACL allows you this on the transactional id.";
            case CONCURRENT_TRANSACTIONS ->
                "The transaction is ending, and that has yet to reach all of its partitions.";
            case TOPIC_AUTHORIZATION_FAILED, GROUP_AUTHORIZATION_FAILED, CLUSTER_AUTHORIZATION_FAILED ->
                "No ACL allows you this on the %s."
                        .formatted(error.name()
                                .substring(0, error.name().indexOf('_'))
                                .toLowerCase(Locale.ROOT));
            case NOT_LEADER_OR_FOLLOWER, LEADER_NOT_AVAILABLE, OFFSET_NOT_AVAILABLE ->
                "The partition is changing its leader. Try again in a moment.";
            case NOT_COORDINATOR, COORDINATOR_NOT_AVAILABLE, COORDINATOR_LOAD_IN_PROGRESS ->
                "The coordinator is not ready. Try again in a moment.";
            case UNKNOWN_MEMBER_ID, REBALANCE_IN_PROGRESS -> "The group has members. Stop its consumers first.";
            case OFFSET_OUT_OF_RANGE -> "Those records have just been deleted.";
            default -> "The cluster answered " + error + ".";
        };
    }

    HttpResponseStatus status() {
        return status;
    }
}
