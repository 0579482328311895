package io.tideline.broker.group;

import io.tideline.broker.group.assignment.Assignor;
import io.tideline.broker.listener.Caller;
import io.tideline.protocol.message.ConsumerGroupHeartbeatRequest;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a member of the consumer protocol has said of itself.
 *
 * @param instanceId null unless the member is static
 * @param rebalanceMillis how long it may take to give partitions up
 * @param assignor null if it has no preference
 */
record ConsumerProfile(
        String memberId,
        @Nullable String instanceId,
        @Nullable String rackId,
        String clientId,
        String clientHost,
        String principal,
        int rebalanceMillis,
        Subscription subscription,
        @Nullable Assignor assignor) {
    private static final int BYTES_PER_NAME = 48;

    /** A heartbeat leaves out what has not changed. */
    ConsumerProfile updatedBy(Beat beat) {
        ConsumerGroupHeartbeatRequest request = beat.request();
        List<String> names = request.subscribedTopicNames();
        String assignorName = request.serverAssignor();
        return new ConsumerProfile(
                memberId,
                instanceId,
                request.rackId() == null ? rackId : request.rackId(),
                clientId,
                beat.clientHost(),
                beat.principal(),
                request.rebalanceTimeoutMs() < 0 ? rebalanceMillis : request.rebalanceTimeoutMs(),
                new Subscription(
                        names == null
                                ? subscription.names()
                                : names.stream().distinct().sorted().toList(),
                        Objects.requireNonNullElse(request.subscribedTopicRegex(), subscription.regex())),
                assignorName == null ? assignor : Assignor.named(assignorName).orElseThrow());
    }

    /** Whose rights bound what its regular expression comes to. */
    Caller caller() {
        return new Caller(principal, clientHost.substring(clientHost.indexOf('/') + 1), "");
    }

    /** What assignors know it by, which for a static member outlasts its process. */
    String place() {
        return instanceId == null ? "member " + memberId : "instance " + instanceId;
    }

    boolean wantsTheSameAs(ConsumerProfile other) {
        return subscription.equals(other.subscription) && assignor == other.assignor;
    }

    /** About what it takes in a record. */
    long storedBytes() {
        return 512L
                + memberId.length()
                + clientId.length()
                + principal.length()
                + (instanceId == null ? 0 : instanceId.length())
                + (rackId == null ? 0 : rackId.length())
                + subscription.storedBytes();
    }

    /** About what it takes in memory. */
    long sizeBytes() {
        return storedBytes() + (long) BYTES_PER_NAME * subscription.names().size();
    }
}
