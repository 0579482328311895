package io.tideline.client;

import io.tideline.protocol.ErrorCode;
import java.util.EnumSet;
import java.util.Set;

/** The cluster, or the client on its behalf, turned a request down. */
public final class RefusedException extends TidelineException {
    private static final long serialVersionUID = 1L;

    private static final Set<ErrorCode> DENIALS = EnumSet.of(
            ErrorCode.TOPIC_AUTHORIZATION_FAILED,
            ErrorCode.GROUP_AUTHORIZATION_FAILED,
            ErrorCode.CLUSTER_AUTHORIZATION_FAILED,
            ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED);

    private final ErrorCode error;

    /**
     * A refusal with this error and message.
     *
     * @param errorName as {@link #errorName()} returns it
     * @throws IllegalArgumentException if the client knows no error of that name
     */
    public RefusedException(String errorName, String message) {
        super(message);
        this.error = ErrorCode.valueOf(errorName);
    }

    /** The error's name in Kafka's protocol, such as {@code TOPIC_ALREADY_EXISTS}. */
    public String errorName() {
        return error.name();
    }

    /** Whether the cluster's ACLs do not let this user do it. */
    public boolean isForLackOfRights() {
        return DENIALS.contains(error);
    }
}
