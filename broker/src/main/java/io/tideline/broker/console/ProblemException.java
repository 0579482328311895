package io.tideline.broker.console;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.tideline.protocol.ErrorCode;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Why a page cannot be shown or an action taken. The message is for the user, and is shown as text. */
final class ProblemException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient HttpResponseStatus status;

    ProblemException(HttpResponseStatus status, String message) {
        super(message);
        this.status = status;
    }

    static ProblemException badInput(String message) {
        return new ProblemException(HttpResponseStatus.BAD_REQUEST, message);
    }

    /** Throws unless the code is that of no error. {@code message} is the node's own, if it gave one. */
    static void check(int errorCode, @Nullable String message) {
        ErrorCode error = ErrorCode.of(errorCode);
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
            case TOPIC_AUTHORIZATION_FAILED, GROUP_AUTHORIZATION_FAILED, CLUSTER_AUTHORIZATION_FAILED ->
                "No ACL allows you this on the %s."
                        .formatted(error.name()
                                .substring(0, error.name().indexOf('_'))
                                .toLowerCase(Locale.ROOT));
            case NOT_LEADER_OR_FOLLOWER, LEADER_NOT_AVAILABLE, OFFSET_NOT_AVAILABLE ->
                "The partition is changing its leader. Try again in a moment.";
            case NOT_COORDINATOR, COORDINATOR_NOT_AVAILABLE, COORDINATOR_LOAD_IN_PROGRESS ->
                "The group's coordinator is not ready. Try again in a moment.";
            case UNKNOWN_MEMBER_ID, REBALANCE_IN_PROGRESS -> "The group has members. Stop its consumers first.";
            case OFFSET_OUT_OF_RANGE -> "Those records have just been deleted.";
            default -> "The cluster answered " + error + ".";
        };
    }

    HttpResponseStatus status() {
        return status;
    }
}
