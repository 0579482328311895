package io.tideline.broker.api.metadata;

import io.tideline.broker.access.Denials;
import io.tideline.broker.access.GuardedApis.CheckingHandler;
import io.tideline.broker.access.Rights;
import io.tideline.broker.api.AsyncResponses;
import io.tideline.broker.api.InternalTopicCreator;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.routing.MetadataCache;
import io.tideline.broker.routing.PartitionRouter;
import io.tideline.metadata.access.Caller;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import io.tideline.protocol.message.FindCoordinatorRequest;
import io.tideline.protocol.message.FindCoordinatorResponse;
import io.tideline.protocol.message.FindCoordinatorResponse.Coordinator;
import java.util.List;
import java.util.function.Function;

/** Names the node that leads a key's partition of an internal topic. The first group, or transactional id, creates that. */
final class FindCoordinatorHandler implements CheckingHandler<FindCoordinatorRequest, FindCoordinatorResponse> {
    private static final byte GROUP = 0;
    private static final byte TRANSACTION = 1;
    private static final int FIRST_VERSION_WITH_SEVERAL = 4;
    private static final Refusal NO_SUCH_KIND = new Refusal(
            ErrorCode.INVALID_REQUEST, "Tideline coordinates groups and transactions, and no share groups.");
    private static final Refusal NO_LEADER =
            new Refusal(ErrorCode.COORDINATOR_NOT_AVAILABLE, "The coordinator's partition has no leader.");

    private final MetadataCache metadata;
    private final PartitionRouter router;
    private final InternalTopicCreator offsetsTopic;
    private final InternalTopicCreator transactionTopic;

    FindCoordinatorHandler(
            MetadataCache metadata,
            PartitionRouter router,
            InternalTopicCreator offsetsTopic,
            InternalTopicCreator transactionTopic) {
        this.transactionTopic = transactionTopic;
        this.metadata = metadata;
        this.router = router;
        this.offsetsTopic = offsetsTopic;
    }

    @Override
    public void handle(FindCoordinatorRequest request, Rights rights, Exchange<FindCoordinatorResponse> exchange) {
        short version = exchange.version();
        if (request.keyType() != GROUP && request.keyType() != TRANSACTION) {
            exchange.respond(answer(request, version, key -> refused(key, NO_SUCH_KIND)));
            return;
        }
        InternalTopicCreator creator = request.keyType() == GROUP ? offsetsTopic : transactionTopic;
        ResourceType type = request.keyType() == GROUP ? ResourceType.GROUP : ResourceType.TRANSACTIONAL_ID;
        String home = creator.topic().topicName();
        Function<Refusal, FindCoordinatorResponse> respond = otherwise -> answer(
                request,
                version,
                key -> rights.grants(AclOperation.DESCRIBE, type, key)
                        ? find(home, key, exchange.caller(), otherwise)
                        : refused(key, Denials.of(AclOperation.DESCRIBE, type)));
        List<String> keys = version >= FIRST_VERSION_WITH_SEVERAL ? request.coordinatorKeys() : List.of(request.key());
        if (metadata.image().topic(home).isPresent()
                || keys.stream().noneMatch(key -> rights.allows(AclOperation.DESCRIBE, type, key))) {
            exchange.respond(respond.apply(NO_LEADER));
        } else {
            AsyncResponses.respondWhen(
                    creator.create(),
                    exchange,
                    outcome -> respond.apply(
                            outcome instanceof TopicOutcome.Refused refused
                                    ? new Refusal(
                                            ErrorCode.COORDINATOR_NOT_AVAILABLE,
                                            refused.refusal().message())
                                    : NO_LEADER));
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

    private Coordinator find(String home, String key, Caller caller, Refusal otherwise) {
        ClusterImage image = metadata.image();
        return image.topic(home)
                .map(topic -> InternalTopic.partitionOf(key, topic))
                .flatMap(id -> router.leadership(image, id, image.partition(id).orElseThrow())
                        .leader())
                .flatMap(node -> node.endpointOn(caller.listener())
                        .map(at -> new Coordinator(key, node.id(), at.host(), at.port(), ErrorCode.NONE.code(), null)))
                .orElseGet(() -> refused(key, otherwise));
    }

    private static Coordinator refused(String key, Refusal why) {
        return new Coordinator(key, -1, "", -1, why.error().code(), why.message());
    }
}
