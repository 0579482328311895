package io.tideline.broker.api.cluster;

import io.tideline.broker.api.AsyncResponses;
import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.control.session.AdminCalls;
import io.tideline.broker.listener.Exchange;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.AlterPartitionReassignmentsRequest;
import io.tideline.protocol.message.AlterPartitionReassignmentsResponse;
import io.tideline.protocol.message.ListPartitionReassignmentsRequest;
import io.tideline.protocol.message.ListPartitionReassignmentsRequest.ListPartitionReassignmentsTopics;
import io.tideline.protocol.message.ListPartitionReassignmentsResponse;
import io.tideline.protocol.message.ListPartitionReassignmentsResponse.OngoingPartitionReassignment;
import io.tideline.protocol.message.ListPartitionReassignmentsResponse.OngoingTopicReassignment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Passes plans for moving replicas to the controller, and lists the moves that are under way. */
final class ReassignmentHandlers {
    private final Supplier<ClusterImage> images;
    private final ControlPlane control;

    ReassignmentHandlers(Supplier<ClusterImage> images, ControlPlane control) {
        this.images = images;
        this.control = control;
    }

    void alter(AlterPartitionReassignmentsRequest request, Exchange<AlterPartitionReassignmentsResponse> exchange) {
        AsyncResponses.respond(
                control.forward(
                        AdminCalls.ALTER_PARTITION_REASSIGNMENTS, request, AsyncResponses.timeout(request.timeoutMs())),
                exchange);
    }

    void list(ListPartitionReassignmentsRequest request, Exchange<ListPartitionReassignmentsResponse> exchange) {
        ClusterImage image = images.get();
        List<ListPartitionReassignmentsTopics> named = request.topics();
        Stream<PartitionId> asked = named == null
                ? image.imbalanced().stream()
                : named.stream()
                        .flatMap(one -> image.topic(one.name()).stream()
                                .flatMap(topic -> one.partitionIndexes().stream()
                                        .map(index -> new PartitionId(topic.id(), index))))
                        .distinct();
        Map<String, List<OngoingPartitionReassignment>> byTopic = new TreeMap<>();
        asked.forEach(id -> image.partition(id)
                .filter(PartitionMetadata::isMoving)
                .ifPresent(now -> byTopic.computeIfAbsent(
                                image.topic(id.topicId()).orElseThrow().name(), name -> new ArrayList<>())
                        .add(new OngoingPartitionReassignment(
                                id.index(), now.replicas(), now.adding(), now.removing()))));
        exchange.respond(ListPartitionReassignmentsResponse.builder()
                .errorMessage(null)
                .topics(byTopic.entrySet().stream()
                        .map(topic -> new OngoingTopicReassignment(topic.getKey(), topic.getValue()))
                        .toList())
                .build());
    }
}
