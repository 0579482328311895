package io.tideline.broker.api.topic;

import io.tideline.broker.api.AsyncResponses;
import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.DeleteTopicsRequest;
import io.tideline.protocol.message.DeleteTopicsRequest.DeleteTopicState;
import io.tideline.protocol.message.DeleteTopicsResponse;
import io.tideline.protocol.message.DeleteTopicsResponse.DeletableTopicResult;
import io.tideline.protocol.wire.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Passes deletions to the controller, and answers once no live node serves the topics any more. */
final class DeleteTopicsHandler implements ApiHandler<DeleteTopicsRequest, DeleteTopicsResponse> {
    private static final Refusal NAME_OR_ID =
            new Refusal(ErrorCode.INVALID_REQUEST, "Give a topic to delete by its name or by its id, and not by both.");

    private static final int FIRST_VERSION_WITH_DISABLED = 3;

    private final Supplier<ClusterImage> images;
    private final ControlPlane control;
    private final boolean isEnabled;

    DeleteTopicsHandler(Supplier<ClusterImage> images, ControlPlane control, boolean isEnabled) {
        this.images = images;
        this.isEnabled = isEnabled;
        this.control = control;
    }

    @Override
    public void handle(DeleteTopicsRequest request, Exchange<DeleteTopicsResponse> exchange) {
        List<DeleteTopicState> asked = new ArrayList<>(request.topics());
        request.topicNames().forEach(name -> asked.add(new DeleteTopicState(name, Message.NO_UUID)));
        List<String> names = new ArrayList<>();
        List<UUID> ids = new ArrayList<>();
        List<TopicOutcome> refusedHere = new ArrayList<>();
        for (DeleteTopicState topic : asked) {
            String name = topic.name();
            Refusal refusal = check(topic, exchange);
            if (refusal != null) {
                refusedHere.add(new TopicOutcome.Refused(name, topic.topicId(), refusal));
            } else if (name != null) {
                names.add(name);
            } else {
                ids.add(topic.topicId());
            }
        }
        AsyncResponses.respondWhen(
                control.deleteTopics(names, ids, AsyncResponses.timeout(request.timeoutMs())),
                exchange,
                outcomes -> DeleteTopicsResponse.builder()
                        .responses(Stream.concat(outcomes.stream(), refusedHere.stream())
                                .map(DeleteTopicsHandler::toResult)
                                .distinct()
                                .toList())
                        .build());
    }

    private @Nullable Refusal check(DeleteTopicState asked, Exchange<?> exchange) {
        if (!isEnabled) {
            return new Refusal(
                    exchange.version() >= FIRST_VERSION_WITH_DISABLED
                            ? ErrorCode.TOPIC_DELETION_DISABLED
                            : ErrorCode.INVALID_REQUEST,
                    "No topic can be deleted, because the node's file has 'delete.topic.enable=false'.");
        }
        String name = asked.name();
        if ((name == null) == asked.topicId().equals(Message.NO_UUID)) {
            return NAME_OR_ID;
        }
        Optional<Topic> topic = name == null
                ? images.get().topic(asked.topicId())
                : images.get().topic(name);
        return topic.isEmpty()
                        || exchange.admitMutations(topic.get().partitions().size())
                ? null
                : AsyncResponses.OVER_MUTATION_QUOTA;
    }

    private static DeletableTopicResult toResult(TopicOutcome outcome) {
        UUID id = Objects.requireNonNullElse(outcome.id(), Message.NO_UUID);
        if (outcome instanceof TopicOutcome.Refused refused) {
            Refusal why = refused.refusal();
            return new DeletableTopicResult(outcome.name(), id, why.error().code(), why.message());
        }
        return new DeletableTopicResult(outcome.name(), id, ErrorCode.NONE.code(), null);
    }
}
