package io.tideline.coordinator.group.consumer;

import io.tideline.coordinator.group.assignment.RegexLimits;
import io.tideline.coordinator.group.assignment.ServerAssignor;
import io.tideline.coordinator.group.state.GroupErrorResponses;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.consumer.ConsumerProtocol;
import io.tideline.protocol.message.ConsumerGroupHeartbeatRequest;
import io.tideline.protocol.message.ConsumerGroupHeartbeatRequest.TopicPartitions;
import io.tideline.protocol.message.ConsumerGroupHeartbeatResponse;
import io.tideline.protocol.text.UserText;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** A ConsumerGroupHeartbeat request, with its version and its sender. */
public record ConsumerHeartbeatRequest(
        ConsumerGroupHeartbeatRequest request, int version, String clientId, String clientHost, String principal) {
    public static final int JOIN = 0;
    static final int LEAVE = -1;
    static final int LEAVE_TEMPORARILY = -2;

    private static final int FIRST_VERSION_WITH_OWN_ID = 1;

    /**
     * Validates the request without any group state, and returns the error response if it is invalid. Safe for any
     * thread.
     */
    public Optional<ConsumerGroupHeartbeatResponse> refusal() {
        String assignor = request.serverAssignor();
        String regex = request.subscribedTopicRegex();
        return flaw().map(flaw -> GroupErrorResponses.toHeartbeat(ErrorCode.INVALID_REQUEST, flaw))
                .or(() -> Optional.ofNullable(assignor)
                        .filter(name -> ServerAssignor.named(name).isEmpty())
                        .map(name -> GroupErrorResponses.toHeartbeat(
                                ErrorCode.UNSUPPORTED_ASSIGNOR,
                                "There is no assignor " + UserText.quote(name)
                                        + ". Set group.remote.assignor to uniform or range.")))
                .or(() -> regex == null
                        ? Optional.empty()
                        : RegexLimits.objection(regex)
                                .map(objection -> GroupErrorResponses.toHeartbeat(
                                        ErrorCode.INVALID_REGULAR_EXPRESSION,
                                        "The regex " + UserText.quote(regex) + " " + objection + ".")));
    }

    Reconciliation.Report report() {
        List<TopicPartitions> owned = request.topicPartitions();
        return new Reconciliation.Report(
                request.memberEpoch(),
                owned == null
                        ? null
                        : owned.stream()
                                .flatMap(topic -> topic.partitions().stream()
                                        .map(index -> new PartitionId(topic.topicId(), index)))
                                .collect(Collectors.toSet()),
                request.rebalanceTimeoutMs() >= 0 && hasSubscription() && owned != null);
    }

    private Optional<String> flaw() {
        int epoch = request.memberEpoch();
        List<String> names = request.subscribedTopicNames();
        List<TopicPartitions> owned = request.topicPartitions();
        if (request.groupId().isEmpty() || "".equals(request.instanceId()) || "".equals(request.rackId())) {
            return Optional.of("The ids of the group, the instance and the rack cannot be empty.");
        }
        if (request.memberId().isEmpty() && (epoch != JOIN || version >= FIRST_VERSION_WITH_OWN_ID)) {
            return Optional.of("The member's id cannot be empty.");
        }
        if (epoch < LEAVE_TEMPORARILY || (epoch == LEAVE_TEMPORARILY && request.instanceId() == null)) {
            return Optional.of("A member's epoch is at least -1, or -2 with an instance id, and not " + epoch + ".");
        }
        if (epoch == JOIN
                && (request.rebalanceTimeoutMs() < 0 || !hasSubscription() || owned == null || !owned.isEmpty())) {
            return Optional.of("To join, send a rebalance timeout, a subscription and an empty list of partitions.");
        }
        if (names != null && names.size() > ConsumerProtocol.MAX_TOPICS) {
            return Optional.of("A member can name at most " + ConsumerProtocol.MAX_TOPICS + " topics. Use a regex.");
        }
        return Optional.empty();
    }

    private boolean hasSubscription() {
        return request.subscribedTopicNames() != null || request.subscribedTopicRegex() != null;
    }
}
