package io.tideline.coordinator.group.consumer;

import io.tideline.coordinator.group.assignment.ServerAssignor;
import io.tideline.metadata.access.Caller;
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
public record ConsumerMemberProfile(
        String memberId,
        @Nullable String instanceId,
        @Nullable String rackId,
        String clientId,
        String clientHost,
        String principal,
        int rebalanceMillis,
        MemberSubscription cursor,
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
                                ? cursor.names()
                                : names.stream().distinct().sorted().toList(),
                        Objects.requireNonNullElse(request.subscribedTopicRegex(), cursor.regex())),
                assignorName == null
                        ? assignor
                        : ServerAssignor.named(assignorName).orElseThrow());
    }

    /** Whose rights bound what its regular expression comes to. */
    Caller caller() {
        return new Caller(principal, clientHost.substring(clientHost.indexOf('/') + 1), "");
    }

    /** What assignors know it by, which for a static member outlasts its process. */
    String place() {
        return instanceId == null ? "member " + memberId : "instance " + instanceId;
    }

    boolean wantsTheSameAs(ConsumerMemberProfile other) {
        return cursor.equals(other.cursor) && assignor == other.assignor;
    }

    /** About what it takes in a record. */
    long storedBytes() {
        return 512L
                + memberId.length()
                + clientId.length()
                + principal.length()
                + (instanceId == null ? 0 : instanceId.length())
                + (rackId == null ? 0 : rackId.length())
                + cursor.storedBytes();
    }

    /** About what it takes in memory. */
    public long sizeBytes() {
        return storedBytes() + (long) BYTES_PER_NAME * cursor.names().size();
    }
}
