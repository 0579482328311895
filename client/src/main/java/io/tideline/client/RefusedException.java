package io.tideline.client;

import io.tideline.protocol.ErrorCode;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The cluster, or the client on its behalf, turned a request down. */
public final class RefusedException extends TidelineException {
    private static final long serialVersionUID = 1L;

    private static final Set<ErrorCode> TRANSIENT = EnumSet.of(
            ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
            ErrorCode.UNKNOWN_TOPIC_ID,
            ErrorCode.INCONSISTENT_TOPIC_ID,
            ErrorCode.LEADER_NOT_AVAILABLE,
            ErrorCode.NOT_LEADER_OR_FOLLOWER,
            ErrorCode.REPLICA_NOT_AVAILABLE,
            ErrorCode.FENCED_LEADER_EPOCH,
            ErrorCode.UNKNOWN_LEADER_EPOCH,
            ErrorCode.OFFSET_NOT_AVAILABLE,
            ErrorCode.REQUEST_TIMED_OUT,
            ErrorCode.NETWORK_EXCEPTION,
            ErrorCode.KAFKA_STORAGE_ERROR,
            ErrorCode.NOT_ENOUGH_REPLICAS,
            ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND,
            ErrorCode.NOT_CONTROLLER,
            ErrorCode.NOT_COORDINATOR,
            ErrorCode.COORDINATOR_NOT_AVAILABLE,
            ErrorCode.COORDINATOR_LOAD_IN_PROGRESS,
            ErrorCode.CONCURRENT_TRANSACTIONS,
            ErrorCode.UNSTABLE_OFFSET_COMMIT);

    private static final Set<ErrorCode> DENIALS = EnumSet.of(
            ErrorCode.TOPIC_AUTHORIZATION_FAILED,
            ErrorCode.GROUP_AUTHORIZATION_FAILED,
            ErrorCode.CLUSTER_AUTHORIZATION_FAILED,
            ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED);

    private final ErrorCode error;

    RefusedException(ErrorCode error, String message) {
        super(message);
        this.error = error;
    }

    /** In the node's own words if it gave any, and otherwise as "Cannot {@code task}". */
    static RefusedException of(short code, @Nullable String nodesMessage, String task) {
        ErrorCode error = ErrorCode.of(code);
        String reason = error.code() == code ? explain(error) : "the cluster answered with error " + code;
        // Kafka's words for a denial say nothing, or quote the whole request.
        return new RefusedException(
                error,
                nodesMessage == null || nodesMessage.isBlank() || DENIALS.contains(error)
                        ? "Cannot %s: %s.".formatted(task, reason)
                        : nodesMessage);
    }

    static void check(short code, @Nullable String nodesMessage, String task) {
        if (code != ErrorCode.NONE.code()) {
            throw of(code, nodesMessage, task);
        }
    }

    /** The error's name in Kafka's protocol, such as {@code TOPIC_ALREADY_EXISTS}. */
    public String errorName() {
        return error.name();
    }

    /** Whether the cluster's ACLs do not let this user do it. */
    public boolean isForLackOfRights() {
        return DENIALS.contains(error);
    }

    ErrorCode error() {
        return error;
    }

    @Override
    boolean isTransient() {
        return TRANSIENT.contains(error);
    }

    private static String explain(ErrorCode error) {
        return switch (error) {
            case LEADER_NOT_AVAILABLE -> "the partition has no leader";
            case NOT_ENOUGH_REPLICAS -> "fewer replicas are in sync than the topic's min.insync.replicas";
            case MESSAGE_TOO_LARGE -> "it is larger than the topic's max.message.bytes";
            case KAFKA_STORAGE_ERROR -> "the node's disk is full or damaged";
            case INVALID_TOPIC_EXCEPTION -> "a topic's name is 1 to 249 letters, digits, dots, dashes and underscores";
            case PRODUCER_FENCED -> "another producer has taken over the id";
            case INVALID_TXN_STATE, INVALID_PRODUCER_EPOCH -> "it has timed out, or was never open";
            case INVALID_TRANSACTION_TIMEOUT -> "its timeout is above the cluster's transaction.max.timeout.ms";
            case OFFSET_METADATA_TOO_LARGE -> "its metadata is longer than the cluster's offset.metadata.max.bytes";
            case NON_EMPTY_GROUP -> "the group has members, which have to stop first";
            case GROUP_ID_NOT_FOUND -> "there is no such group";
            case GROUP_SUBSCRIBED_TO_TOPIC -> "the group's members are reading the topic";
            case INCONSISTENT_GROUP_PROTOCOL ->
                "its members share no assignor with this consumer, or use the consumer protocol while this one uses the classic";
            case INVALID_SESSION_TIMEOUT ->
                "the session timeout is outside the cluster's group.min.session.timeout.ms and group.max.session.timeout.ms";
            case TOPIC_AUTHORIZATION_FAILED -> "this user is not authorized, and needs an ACL on the topic";
            case GROUP_AUTHORIZATION_FAILED -> "this user is not authorized, and needs an ACL on the group";
            case CLUSTER_AUTHORIZATION_FAILED -> "this user is not authorized, and needs an ACL on the cluster";
            case TRANSACTIONAL_ID_AUTHORIZATION_FAILED ->
                "this user is not authorized, and needs an ACL on the transactional id";
            case SECURITY_DISABLED -> "the cluster does not use ACLs";
            default -> "the cluster answered " + error;
        };
    }
}
