package io.tideline.coordinator.group.consumer;

import io.tideline.coordinator.group.assignment.ServerAssignor;
import io.tideline.metadata.access.Caller;
import io.tideline.protocol.message.ConsumerGroupHeartbeatRequest;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The identity and subscription that a member of the consumer protocol has sent.
 *
 * @param instanceId null unless the member is static
 * @param rebalanceMillis how long it may take to revoke partitions
 * @param assignor null if it has no preference
 */
public record ConsumerMemberProfile(
        String memberId,
        @Nullable String instanceId,
        @Nullable String rackId,
        String clientId,
        String clientHost,
        String principal,
        int rebalanceMillis,
        MemberSubscription subscription,
        @Nullable ServerAssignor assignor) {
    private static final int BYTES_PER_NAME = 48;

    /** A heartbeat leaves out what has not changed. */
    ConsumerMemberProfile updatedBy(ConsumerHeartbeatRequest heartbeat) {
        ConsumerGroupHeartbeatRequest request = heartbeat.request();
        List<String> names = request.subscribedTopicNames();
        String assignorName = request.serverAssignor();
        return new ConsumerMemberProfile(
                memberId,
                instanceId,
                request.rackId() == null ? rackId : request.rackId(),
                clientId,
                heartbeat.clientHost(),
                heartbeat.principal(),
                request.rebalanceTimeoutMs() < 0 ? rebalanceMillis : request.rebalanceTimeoutMs(),
                new MemberSubscription(
                        names == null
                                ? subscription.names()
                                : names.stream().distinct().sorted().toList(),
                        Objects.requireNonNullElse(request.subscribedTopicRegex(), subscription.regex())),
                assignorName == null
                        ? assignor
                        : ServerAssignor.named(assignorName).orElseThrow());
    }

    /** The caller whose ACLs limit the topics that the member's regex matches. */
    Caller caller() {
        return new Caller(principal, clientHost.substring(clientHost.indexOf('/') + 1), "");
    }

    /** The member's key in an assignment. A static member keeps it across restarts. */
    String assignmentKey() {
        return instanceId == null ? "member " + memberId : "instance " + instanceId;
    }

    boolean wantsTheSameAs(ConsumerMemberProfile other) {
        return subscription.equals(other.subscription) && assignor == other.assignor;
    }

    /** The approximate size of its record. */
    long storedBytes() {
        return 512L
                + memberId.length()
                + clientId.length()
                + principal.length()
                + (instanceId == null ? 0 : instanceId.length())
                + (rackId == null ? 0 : rackId.length())
                + subscription.storedBytes();
    }

    /** Its approximate size on the heap. */
    public long sizeBytes() {
        return storedBytes() + (long) BYTES_PER_NAME * subscription.names().size();
    }
}
