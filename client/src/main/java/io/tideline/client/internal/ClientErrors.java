package io.tideline.client.internal;

import io.tideline.client.AuthenticationException;
import io.tideline.client.RefusedException;
import io.tideline.client.TidelineException;
import io.tideline.client.TimedOutException;
import io.tideline.client.TopicPartition;
import io.tideline.client.UnknownTopicException;
import io.tideline.client.UnreachableException;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.text.Spelling;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Turns error codes and other failures into the public exceptions, and knows which of them are worth a retry. */
public final class ClientErrors {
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

    private ClientErrors() {}

    public static RefusedException refusal(ErrorCode error, String message) {
        return new RefusedException(error.name(), message);
    }

    /** With the node's message if it gave one, and otherwise as "Cannot {@code task}". */
    public static RefusedException refusalOf(short code, @Nullable String nodesMessage, String task) {
        ErrorCode error = ErrorCode.of(code);
        String reason = error.code() == code ? explain(error) : "the cluster answered with error " + code;
        RefusedException own = refusal(error, "Cannot %s: %s.".formatted(task, reason));
        // Kafka's message for an authorization failure says nothing, or quotes the whole request.
        return nodesMessage == null || nodesMessage.isBlank() || own.isForLackOfRights()
                ? own
                : refusal(error, nodesMessage);
    }

    public static void check(short code, @Nullable String nodesMessage, String task) {
        if (code != ErrorCode.NONE.code()) {
            throw refusalOf(code, nodesMessage, task);
        }
    }

    public static TimedOutException timedOut(String task, Duration limit, @Nullable Throwable obstacle) {
        return new TimedOutException(
                "Could not %s within %s.%s"
                        .formatted(
                                task, Durations.describe(limit), obstacle == null ? "" : " " + obstacle.getMessage()),
                obstacle);
    }

    public static UnknownTopicException unknownTopic(String topic, Collection<String> existing) {
        return new UnknownTopicException(topic, noSuch("topic", topic, existing));
    }

    public static UnknownTopicException unknownPartition(TopicPartition partition, int partitionCount) {
        return new UnknownTopicException(
                partition.topic(),
                "Topic '%s' has no partition %s: its last is %s."
                        .formatted(partition.topic(), partition.partition(), partitionCount - 1));
    }

    public static String noSuch(String kind, String name, Collection<String> existing) {
        return "There is no %s '%s'.%s".formatted(kind, name, Spelling.suggestion(name, existing));
    }

    public static ErrorCode codeOf(RefusedException refusal) {
        return ErrorCode.valueOf(refusal.errorName());
    }

    /** What a stage failed with, without the wrapper that dependent stages add. */
    public static Throwable causeOf(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }

    /** Whether it is retriable: the same request may succeed in a moment, perhaps at another node. */
    public static boolean isTransient(Throwable failure) {
        Throwable cause = causeOf(failure);
        return cause instanceof ConnectionException
                || (cause instanceof RefusedException refusal && TRANSIENT.contains(codeOf(refusal)));
    }

    public static boolean isDenial(Throwable failure) {
        return causeOf(failure) instanceof RefusedException refusal && refusal.isForLackOfRights();
    }

    /** Whether it shows that the client cannot reach the cluster, or cannot authenticate with it. */
    public static boolean isAccessFailure(TidelineException failure) {
        return failure instanceof AuthenticationException || failure instanceof UnreachableException;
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
