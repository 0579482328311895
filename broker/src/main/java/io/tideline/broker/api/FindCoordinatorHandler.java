package io.tideline.broker.api;

import io.tideline.broker.group.Coordinators;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.partition.Partitions;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.topic.OffsetsTopic;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.FindCoordinatorRequest;
import io.tideline.protocol.message.FindCoordinatorResponse;
import io.tideline.protocol.message.FindCoordinatorResponse.Coordinator;
import java.util.function.Function;

/** Names the node that leads a group's partition of the offsets topic. The cluster's first group creates that topic. */
final class FindCoordinatorHandler implements ApiHandler<FindCoordinatorRequest, FindCoordinatorResponse> {
    private static final byte GROUP = 0;
    private static final int FIRST_VERSION_WITH_SEVERAL = 4;
    private static final Refusal ONLY_GROUPS = new Refusal(
            ErrorCode.INVALID_REQUEST,
            "Tideline coordinates groups only: transactions and share groups are not supported.");
    private static final Refusal NO_LEADER = new Refusal(
            ErrorCode.COORDINATOR_NOT_AVAILABLE, "The group's partition of the offsets topic has no leader.");

    private final Partitions partitions;
    private final OffsetsTopicCreator offsetsTopic;

    FindCoordinatorHandler(Partitions partitions, OffsetsTopicCreator offsetsTopic) {
        this.partitions = partitions;
        this.offsetsTopic = offsetsTopic;
    }

    @Override
    public void handle(FindCoordinatorRequest request, Exchange<FindCoordinatorResponse> exchange) {
        if (request.keyType() != GROUP) {
            exchange.respond(answer(request, exchange.version(), key -> refused(key, ONLY_GROUPS)));
        } else if (partitions.image().topic(OffsetsTopic.NAME).isPresent()) {
            exchange.respond(answer(request, exchange.version(), key -> find(key, NO_LEADER)));
        } else {
            Replies.respondWhen(
                    offsetsTopic.create(),
                    exchange,
                    outcome -> answer(
                            request,
                            exchange.version(),
                            key -> find(
                                    key,
                                    outcome instanceof TopicOutcome.Refused refused
                                            ? new Refusal(
                                                    ErrorCode.COORDINATOR_NOT_AVAILABLE,
                                                    refused.refusal().message())
                                            : NO_LEADER)));
        }
    }

    private static FindCoordinatorResponse answer(
            FindCoordinatorRequest request, int version, Function<String, Coordinator> find) {
        if (version >= FIRST_VERSION_WITH_SEVERAL) {
            return FindCoordinatorResponse.builder()
                    .coordinators(request.coordinatorKeys().stream().map(find).toList())
                    .build();
        }
        Coordinator only = find.apply(request.key());
        return FindCoordinatorResponse.builder()
                .errorCode(only.errorCode())
                .errorMessage(only.errorMessage())
                .nodeId(only.nodeId())
                .host(only.host())
                .port(only.port())
                .build();
    }

    private Coordinator find(String groupId, Refusal otherwise) {
        ClusterImage image = partitions.image();
        return image.topic(OffsetsTopic.NAME)
                .map(topic -> Coordinators.partitionOf(groupId, topic))
                .flatMap(id -> partitions
                        .leadership(image, id, image.partition(id).orElseThrow())
                        .leader())
                .map(node -> new Coordinator(
                        groupId,
                        node.id(),
                        node.clientEndpoint().host(),
                        node.clientEndpoint().port(),
                        ErrorCode.NONE.code(),
                        null))
                .orElseGet(() -> refused(groupId, otherwise));
    }

    private static Coordinator refused(String key, Refusal why) {
        return new Coordinator(key, -1, "", -1, why.error().code(), why.message());
    }
}
