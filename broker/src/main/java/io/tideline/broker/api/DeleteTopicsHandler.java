package io.tideline.broker.api;

import static io.tideline.broker.api.ClusterFacts.NO_TOPIC_ID;

import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.DeleteTopicsRequest;
import io.tideline.protocol.message.DeleteTopicsRequest.DeleteTopicState;
import io.tideline.protocol.message.DeleteTopicsResponse;
import io.tideline.protocol.message.DeleteTopicsResponse.DeletableTopicResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/** Passes deletions to the controller, and answers once no live node serves the topics any more. */
final class DeleteTopicsHandler implements ApiHandler<DeleteTopicsRequest, DeleteTopicsResponse> {
    private static final Refusal NAME_OR_ID =
            new Refusal(ErrorCode.INVALID_REQUEST, "Give a topic to delete by its name or by its id, and not by both.");

    private final ControlPlane control;

    DeleteTopicsHandler(ControlPlane control) {
        this.control = control;
    }

    @Override
    public void handle(DeleteTopicsRequest request, Exchange<DeleteTopicsResponse> exchange) {
        List<String> names = new ArrayList<>(request.topicNames());
        List<UUID> ids = new ArrayList<>();
        List<TopicOutcome> refusedHere = new ArrayList<>();
        for (DeleteTopicState topic : request.topics()) {
            String name = topic.name();
            boolean hasId = !topic.topicId().equals(NO_TOPIC_ID);
            if (name != null && !hasId) {
                names.add(name);
            } else if (name == null && hasId) {
                ids.add(topic.topicId());
            } else {
                refusedHere.add(new TopicOutcome.Refused(name, topic.topicId(), NAME_OR_ID));
            }
        }
        Replies.respondWhen(
                control.deleteTopics(names, ids, Replies.timeout(request.timeoutMs())),
                exchange,
                outcomes -> DeleteTopicsResponse.builder()
                        .responses(Stream.concat(outcomes.stream(), refusedHere.stream())
                                .map(DeleteTopicsHandler::toResult)
                                .distinct()
                                .toList())
                        .build());
    }

    private static DeletableTopicResult toResult(TopicOutcome outcome) {
        UUID id = Objects.requireNonNullElse(outcome.id(), NO_TOPIC_ID);
        if (outcome instanceof TopicOutcome.Refused refused) {
            Refusal why = refused.refusal();
            return new DeletableTopicResult(outcome.name(), id, why.error().code(), why.message());
        }
        return new DeletableTopicResult(outcome.name(), id, ErrorCode.NONE.code(), null);
    }
}
