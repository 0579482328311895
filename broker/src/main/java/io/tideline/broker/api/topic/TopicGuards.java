package io.tideline.broker.api.topic;

import static io.tideline.broker.access.AuthorizedSplit.each;
import static io.tideline.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.tideline.protocol.acl.AclOperation.ALTER;
import static io.tideline.protocol.acl.AclOperation.CREATE;
import static io.tideline.protocol.acl.AclOperation.DELETE;
import static io.tideline.protocol.acl.AclOperation.DESCRIBE;
import static io.tideline.protocol.acl.AclOperation.DESCRIBE_CONFIGS;
import static io.tideline.protocol.acl.ResourceType.TOPIC;

import io.tideline.broker.access.AuthorizationResult;
import io.tideline.broker.access.AuthorizedSplit;
import io.tideline.broker.access.Denials;
import io.tideline.broker.access.Guard;
import io.tideline.broker.access.Rights;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.topic.TopicNames;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.CreatePartitionsRequest;
import io.tideline.protocol.message.CreatePartitionsResponse;
import io.tideline.protocol.message.CreatePartitionsResponse.CreatePartitionsTopicResult;
import io.tideline.protocol.message.CreateTopicsRequest;
import io.tideline.protocol.message.CreateTopicsResponse;
import io.tideline.protocol.message.CreateTopicsResponse.CreatableTopicResult;
import io.tideline.protocol.message.DeleteTopicsRequest;
import io.tideline.protocol.message.DeleteTopicsRequest.DeleteTopicState;
import io.tideline.protocol.message.DeleteTopicsResponse;
import io.tideline.protocol.message.DeleteTopicsResponse.DeletableTopicResult;
import io.tideline.protocol.wire.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** The guards of the APIs that manage topics. Each decides by name, before any lookup. */
public final class TopicGuards {
    private static final short DENIED = TOPIC_AUTHORIZATION_FAILED.code();

    private TopicGuards() {}

    public static AuthorizationResult<CreatePartitionsRequest, CreatePartitionsResponse> grow(
            CreatePartitionsRequest request, Rights rights) {
        String why = Denials.message(ALTER, TOPIC);
        return AuthorizedSplit.of(
                        request.topics(),
                        topic -> rights.grants(ALTER, TOPIC, topic.name()),
                        topic -> new CreatePartitionsTopicResult(topic.name(), DENIED, why))
                .pass(
                        topics -> new CreatePartitionsRequest(topics, request.timeoutMs(), request.validateOnly()),
                        CreatePartitionsResponse::results,
                        topics -> new CreatePartitionsResponse(0, topics));
    }

    public static AuthorizationResult<CreateTopicsRequest, CreateTopicsResponse> create(
            CreateTopicsRequest request, Rights rights) {
        String why = Denials.message(CREATE, TOPIC);
        return AuthorizedSplit.of(
                        request.topics(),
                        topic -> rights.grantsCreation(topic.name()),
                        topic -> notCreated(topic.name(), DENIED, why))
                .pass(
                        topics -> new CreateTopicsRequest(topics, request.timeoutMs(), request.validateOnly()),
                        response -> each(response.topics(), result -> shown(result, rights)),
                        (List<CreatableTopicResult> topics) -> new CreateTopicsResponse(0, topics));
    }

    /** An id is judged by its topic's name. One that this node does not know is not passed on, as the controller may know it. */
    public static Guard<DeleteTopicsRequest, DeleteTopicsResponse> delete(Supplier<ClusterImage> images) {
        return (request, rights) -> {
            ClusterImage image = images.get();
            Function<DeleteTopicState, Optional<String>> nameOf = topic -> Optional.ofNullable(topic.name())
                    .or(() -> image.topic(topic.topicId()).map(Topic::name));
            List<DeleteTopicState> asked = new ArrayList<>(request.topics());
            request.topicNames().forEach(name -> asked.add(new DeleteTopicState(name, Message.NO_UUID)));
            return AuthorizedSplit.of(
                            asked,
                            topic -> nameOf.apply(topic)
                                    .filter(name -> rights.allowsOnCluster(DELETE)
                                            || (rights.grants(DELETE, TOPIC, name)
                                                    && rights.grants(DESCRIBE, TOPIC, name)))
                                    .isPresent(),
                            topic -> notDeleted(topic, nameOf.apply(topic).filter(rights::sees)))
                    .pass(
                            topics -> new DeleteTopicsRequest(topics, List.of(), request.timeoutMs()),
                            DeleteTopicsResponse::responses,
                            topics -> new DeleteTopicsResponse(0, topics));
        };
    }

    private static DeletableTopicResult notDeleted(DeleteTopicState asked, Optional<String> visibleName) {
        return asked.name() == null && visibleName.isEmpty()
                ? new DeletableTopicResult(
                        null,
                        asked.topicId(),
                        ErrorCode.UNKNOWN_TOPIC_ID.code(),
                        "No topic that this user may describe has that id.")
                : new DeletableTopicResult(
                        visibleName.orElse(asked.name()), asked.topicId(), DENIED, Denials.message(DELETE, TOPIC));
    }

    private static CreatableTopicResult shown(CreatableTopicResult result, Rights rights) {
        String name = result.name();
        // A name that is valid by itself can only have collided with another topic's, which the controller's message
        // would reveal.
        if (result.errorCode() == ErrorCode.INVALID_TOPIC_EXCEPTION.code()
                && TopicNames.check(name).isEmpty()
                && InternalTopic.checkCreation(name).isEmpty()
                && !rights.seesEveryTopic()) {
            return notCreated(
                    name,
                    result.errorCode(),
                    "Cannot create topic '%s': it differs from another only in '.' and '_'. Choose another name."
                            .formatted(name));
        }
        if (result.errorCode() != ErrorCode.NONE.code() || rights.allows(DESCRIBE_CONFIGS, TOPIC, name)) {
            return result;
        }
        return new CreatableTopicResult(
                name, result.topicId(), result.errorCode(), null, DENIED, -1, (short) -1, List.of());
    }

    private static CreatableTopicResult notCreated(String name, short error, String message) {
        return CreatableTopicResult.builder()
                .name(name)
                .errorCode(error)
                .errorMessage(message)
                .build();
    }
}
