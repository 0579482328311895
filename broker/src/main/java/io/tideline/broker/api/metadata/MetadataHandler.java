package io.tideline.broker.api.metadata;

import io.tideline.broker.access.GuardedApis.CheckingHandler;
import io.tideline.broker.access.Rights;
import io.tideline.broker.api.AsyncResponses;
import io.tideline.broker.api.ClusterDescription;
import io.tideline.broker.api.InternalTopicCreator;
import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.routing.MetadataCache;
import io.tideline.broker.routing.PartitionRouter;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.topic.TopicNames;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import io.tideline.protocol.message.MetadataRequest;
import io.tideline.protocol.message.MetadataRequest.MetadataRequestTopic;
import io.tideline.protocol.message.MetadataResponse;
import io.tideline.protocol.message.MetadataResponse.MetadataResponseBroker;
import io.tideline.protocol.message.MetadataResponse.MetadataResponsePartition;
import io.tideline.protocol.message.MetadataResponse.MetadataResponseTopic;
import io.tideline.protocol.wire.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells clients which nodes are up and who leads what, and creates the topics that they ask about. */
final class MetadataHandler implements CheckingHandler<MetadataRequest, MetadataResponse> {
    /** Short, because the connection's other requests wait behind this one, and the client will ask again. */
    private static final Duration CREATION_WAIT = Duration.ofSeconds(2);

    private static final int FIRST_VERSION_WITH_NULL_NAMES = 12;

    private final MetadataCache metadata;
    private final PartitionRouter router;
    private final ClusterDescription cluster;
    private final ControlPlane control;
    private final InternalTopicCreator offsetsTopic;
    private final boolean autoCreate;
    private final int defaultPartitions;

    MetadataHandler(
            MetadataCache metadata,
            PartitionRouter router,
            ClusterDescription cluster,
            ControlPlane control,
            InternalTopicCreator offsetsTopic,
            boolean autoCreate,
            int defaultPartitions) {
        this.defaultPartitions = defaultPartitions;
        this.metadata = metadata;
        this.router = router;
        this.cluster = cluster;
        this.control = control;
        this.offsetsTopic = offsetsTopic;
        this.autoCreate = autoCreate;
    }

    @Override
    public void handle(MetadataRequest request, Rights rights, Exchange<MetadataResponse> exchange) {
        List<String> missing = autoCreate && request.allowAutoTopicCreation() ? missingTopics(request) : List.of();
        Map<String, ErrorCode> errors = new HashMap<>();
        List<String> creatable = new ArrayList<>();
        for (String name : missing) {
            if (!rights.sees(name) || !rights.grantsCreation(name)) {
                errors.put(name, ErrorCode.TOPIC_AUTHORIZATION_FAILED);
            } else if (exchange.admitMutations(defaultPartitions)) {
                creatable.add(name);
            }
        }
        if (creatable.isEmpty()) {
            exchange.respond(describe(request, rights, exchange, errors));
        } else {
            AsyncResponses.respondWhen(create(creatable), exchange, outcomes -> {
                errors.putAll(errorsIfStillMissing(outcomes));
                return describe(request, rights, exchange, errors);
            });
        }
    }

    private List<String> missingTopics(MetadataRequest request) {
        ClusterImage image = metadata.image();
        return Objects.requireNonNullElse(request.topics(), List.<MetadataRequestTopic>of()).stream()
                .filter(topic -> topic.topicId().equals(Message.NO_UUID))
                .map(MetadataRequestTopic::name)
                .filter(Objects::nonNull)
                .distinct()
                .filter(name ->
                        image.topic(name).isEmpty() && TopicNames.check(name).isEmpty())
                .toList();
    }

    private CompletableFuture<List<TopicOutcome>> create(List<String> names) {
        List<TopicSpec> ordinary = names.stream()
                .filter(name -> !name.equals(InternalTopic.OFFSETS.topicName()))
                .map(name -> TopicSpec.of(name, TopicSpec.DEFAULT, TopicSpec.DEFAULT))
                .toList();
        CompletableFuture<List<TopicOutcome>> created = control.createTopics(ordinary, false, CREATION_WAIT);
        if (!names.contains(InternalTopic.OFFSETS.topicName())) {
            return created;
        }
        return created.thenCombine(
                offsetsTopic.create(),
                (others, internal) ->
                        Stream.concat(others.stream(), Stream.of(internal)).toList());
    }

    private static Map<String, ErrorCode> errorsIfStillMissing(List<TopicOutcome> outcomes) {
        Map<String, ErrorCode> errors = new HashMap<>();
        for (TopicOutcome outcome : outcomes) {
            if (outcome instanceof TopicOutcome.Refused refused && refused.name() != null) {
                ErrorCode error = refused.refusal().error();
                boolean onItsWay = error == ErrorCode.REQUEST_TIMED_OUT || error == ErrorCode.TOPIC_ALREADY_EXISTS;
                errors.put(refused.name(), onItsWay ? ErrorCode.LEADER_NOT_AVAILABLE : error);
            }
        }
        return errors;
    }

    private MetadataResponse describe(
            MetadataRequest request, Rights rights, Exchange<?> exchange, Map<String, ErrorCode> creationErrors) {
        short version = exchange.version();
        ClusterImage image = metadata.image();
        ToIntFunction<String> operations = name -> request.includeTopicAuthorizedOperations()
                ? rights.operationsOn(ResourceType.TOPIC, name)
                : ClusterDescription.NOT_ASKED;
        List<MetadataRequestTopic> asked = request.topics();
        // An id takes precedence over the name beside it, and each mention would repeat all of the topic's partitions.
        Set<MetadataRequestTopic> seen = new HashSet<>();
        List<MetadataResponseTopic> topics = asked == null || (version == 0 && asked.isEmpty())
                ? image.topics().stream()
                        .filter(topic -> rights.sees(topic.name()))
                        .map(topic -> describe(image, topic, operations))
                        .toList()
                : asked.stream()
                        .filter(topic -> seen.add(
                                topic.topicId().equals(Message.NO_UUID)
                                        ? topic
                                        : new MetadataRequestTopic(topic.topicId(), null)))
                        .map(topic -> lookUp(image, topic, rights, version, operations, creationErrors))
                        .toList();
        return MetadataResponse.builder()
                .brokers(image.nodes().stream()
                        .filter(node -> !node.fenced())
                        .flatMap(node -> node.endpointOn(exchange.caller().listener()).stream()
                                .map(at -> new MetadataResponseBroker(
                                        node.id(), at.host(), at.port(), ClusterDescription.rackOf(node))))
                        .toList())
                .clusterId(image.clusterId())
                .controllerId(cluster.controllerId(image))
                .topics(topics)
                .clusterAuthorizedOperations(
                        request.includeClusterAuthorizedOperations()
                                ? rights.operationsOnCluster()
                                : ClusterDescription.NOT_ASKED)
                .build();
    }

    private MetadataResponseTopic lookUp(
            ClusterImage image,
            MetadataRequestTopic asked,
            Rights rights,
            short version,
            ToIntFunction<String> operations,
            Map<String, ErrorCode> creationErrors) {
        String name = asked.name();
        if (name == null || !asked.topicId().equals(Message.NO_UUID)) {
            if (version < FIRST_VERSION_WITH_NULL_NAMES) {
                return missing(ErrorCode.INVALID_REQUEST, Objects.requireNonNullElse(name, ""), asked);
            }
            return image.topic(asked.topicId())
                    .filter(topic -> rights.grants(AclOperation.DESCRIBE, ResourceType.TOPIC, topic.name()))
                    .map(topic -> describe(image, topic, operations))
                    .orElseGet(() -> missing(ErrorCode.UNKNOWN_TOPIC_ID, null, asked));
        }
        if (!rights.grants(AclOperation.DESCRIBE, ResourceType.TOPIC, name)) {
            return missing(ErrorCode.TOPIC_AUTHORIZATION_FAILED, name, asked);
        }
        return image.topic(name)
                .map(topic -> describe(image, topic, operations))
                .orElseGet(() -> {
                    ErrorCode error = TopicNames.check(name).isPresent()
                            ? ErrorCode.INVALID_TOPIC_EXCEPTION
                            : creationErrors.getOrDefault(name, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
                    return missing(error, name, asked);
                });
    }

    private static MetadataResponseTopic missing(ErrorCode error, @Nullable String name, MetadataRequestTopic asked) {
        return MetadataResponseTopic.builder()
                .errorCode(error.code())
                .name(name)
                .topicId(asked.topicId())
                .build();
    }

    private MetadataResponseTopic describe(ClusterImage image, Topic topic, ToIntFunction<String> operations) {
        List<MetadataResponsePartition> described = new ArrayList<>();
        for (int index = 0; index < topic.partitions().size(); index++) {
            PartitionView view = PartitionView.of(router, image, topic, index);
            described.add(new MetadataResponsePartition(
                    view.error().code(),
                    index,
                    view.leader(),
                    view.leaderEpoch(),
                    view.replicas(),
                    view.isr(),
                    view.offline()));
        }
        boolean internal = InternalTopic.named(topic.name()).isPresent();
        return new MetadataResponseTopic(
                ErrorCode.NONE.code(),
                topic.name(),
                topic.id(),
                internal,
                described,
                operations.applyAsInt(topic.name()));
    }
}
