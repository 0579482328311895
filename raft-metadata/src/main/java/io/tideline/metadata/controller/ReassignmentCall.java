package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.AlterPartitionReassignmentsRequest;
import io.tideline.protocol.message.AlterPartitionReassignmentsRequest.ReassignablePartition;
import io.tideline.protocol.message.AlterPartitionReassignmentsResponse;
import io.tideline.protocol.message.AlterPartitionReassignmentsResponse.ReassignablePartitionResponse;
import io.tideline.protocol.message.AlterPartitionReassignmentsResponse.ReassignableTopicResponse;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;

/** Decides one AlterPartitionReassignments request. Each partition succeeds or fails by itself. */
final class ReassignmentCall {
    private final DecisionBuilder draft;
    private final SortedSet<Integer> nodes;
    private final boolean mayChangeCount;

    private ReassignmentCall(ClusterImage image, Set<Integer> voters, boolean mayChangeCount) {
        this.draft = new DecisionBuilder(image);
        this.nodes = TopicCalls.nodes(image, voters);
        this.mayChangeCount = mayChangeCount;
    }

    static Decision<AlterPartitionReassignmentsResponse> decide(
            ClusterImage image, Set<Integer> voters, AlterPartitionReassignmentsRequest request) {
        ReassignmentCall call = new ReassignmentCall(image, voters, request.allowReplicationFactorChange());
        List<ReassignableTopicResponse> topics = request.topics().stream()
                .map(topic -> new ReassignableTopicResponse(
                        topic.name(),
                        topic.partitions().stream()
                                .map(partition -> call.answer(topic.name(), partition))
                                .toList()))
                .toList();
        return call.draft.reply(AlterPartitionReassignmentsResponse.builder()
                .allowReplicationFactorChange(request.allowReplicationFactorChange())
                .errorMessage(null)
                .responses(topics)
                .build());
    }

    private ReassignablePartitionResponse answer(String topic, ReassignablePartition asked) {
        int index = asked.partitionIndex();
        Optional<Refusal> refusal = TopicChecks.partition(draft.image(), topic, index)
                .or(() -> {
                    PartitionId id = new PartitionId(
                            draft.image().topic(topic).orElseThrow().id(), index);
                    List<Integer> target = asked.replicas();
                    return target == null ? cancel(id) : move(id, target);
                });
        return new ReassignablePartitionResponse(
                index,
                refusal.map(Refusal::error).orElse(ErrorCode.NONE).code(),
                refusal.map(Refusal::message).orElse(null));
    }

    private Optional<Refusal> cancel(PartitionId id) {
        if (!draft.partition(id).isMoving()) {
            return Optional.of(new Refusal(ErrorCode.NO_REASSIGNMENT_IN_PROGRESS, "The partition is not being moved."));
        }
        Reassignments.cancel(draft, id);
        return Optional.empty();
    }

    private Optional<Refusal> move(PartitionId id, List<Integer> target) {
        Topic topic = draft.topicOf(id);
        PartitionMetadata now = draft.partition(id);
        String what = "Cannot move partition %s of '%s': ".formatted(id.index(), topic.name());
        Optional<String> fault = TopicChecks.faultInReplicas(nodes, target);
        if (fault.isPresent()) {
            return Optional.of(new Refusal(ErrorCode.INVALID_REPLICA_ASSIGNMENT, what + "the plan " + fault.get()));
        }
        if (!mayChangeCount && target.size() != now.target().size()) {
            return Optional.of(new Refusal(
                    ErrorCode.INVALID_REPLICATION_FACTOR,
                    what
                            + "it has %s replicas, and the request allows no other number."
                                    .formatted(now.target().size())));
        }
        int minimum = topic.config().ownMinIsr().orElse(1);
        if (target.size() < minimum) {
            return Optional.of(new Refusal(
                    ErrorCode.INVALID_REPLICATION_FACTOR,
                    what
                            + "'min.insync.replicas' is %s. Name as many replicas, or lower that first."
                                    .formatted(minimum)));
        }
        Optional<Refusal> refusal = Capacities.checkMove(draft.image(), what, now, target);
        if (refusal.isEmpty()) {
            Reassignments.start(draft, id, target, true);
        }
        return refusal;
    }
}
