package io.tideline.broker.control.session;

import io.tideline.metadata.controller.CreateRequest;
import io.tideline.metadata.controller.DeleteRequest;
import io.tideline.metadata.controller.PartitionCreationRequest;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.topic.NewPartitions;
import io.tideline.metadata.topic.TopicDefaults;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.version.ClusterVersion;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries the three calls about topics as protobuf messages of their own. They hold more than Kafka's requests could: the
 * asking node's defaults, and whether it asks for an internal topic.
 */
final class TopicCallCodec<RequestT> implements AdminCodec<RequestT, List<TopicOutcome>> {
    static final TopicCallCodec<CreateRequest> CREATE = new TopicCallCodec<>(
            NodeMessage.KindCase.CREATE,
            CreateRequest::id,
            TopicCallCodec::encodeCreate,
            message -> decodeCreate(message.getCreate()));
    static final TopicCallCodec<PartitionCreationRequest> GROW = new TopicCallCodec<>(
            NodeMessage.KindCase.GROW,
            PartitionCreationRequest::id,
            TopicCallCodec::encodeGrow,
            message -> decodeGrow(message.getGrow()));
    static final TopicCallCodec<DeleteRequest> DELETE = new TopicCallCodec<>(
            NodeMessage.KindCase.DELETE,
            DeleteRequest::id,
            TopicCallCodec::encodeDelete,
            message -> decodeDelete(message.getDelete()));

    private final NodeMessage.KindCase kind;
    private final Function<RequestT, UUID> idOf;
    private final Function<RequestT, NodeMessage> encoder;
    private final Function<NodeMessage, RequestT> decoder;

    private TopicCallCodec(
            NodeMessage.KindCase kind,
            Function<RequestT, UUID> idOf,
            Function<RequestT, NodeMessage> encoder,
            Function<NodeMessage, RequestT> decoder) {
        this.kind = kind;
        this.idOf = idOf;
        this.encoder = encoder;
        this.decoder = decoder;
    }

    @Override
    public Outgoing<List<TopicOutcome>> encode(RequestT request, ClusterVersion finalized, Supplier<UUID> newId) {
        return new Outgoing<>(
                idOf.apply(request),
                encoder.apply(request),
                finalized,
                reply -> reply.getResultsList().stream()
                        .map(TopicCallCodec::decodeOutcome)
                        .toList());
    }

    @Override
    public Optional<Incoming<RequestT, List<TopicOutcome>>> decode(NodeMessage message) {
        if (message.getKindCase() != kind) {
            return Optional.empty();
        }
        RequestT request = decoder.apply(message);
        return Optional.of(new Incoming<>(
                Ids.encode(idOf.apply(request)),
                request,
                outcomes -> AdminReply.newBuilder()
                        .addAllResults(outcomes.stream()
                                .map(TopicCallCodec::encodeOutcome)
                                .toList())));
    }

    private static NodeMessage encodeCreate(CreateRequest request) {
        CreateCall.Builder call = CreateCall.newBuilder()
                .setRequestId(Ids.encode(request.id()))
                .setValidateOnly(request.validateOnly())
                .setInternal(request.internal())
                .setDefaultPartitions(request.defaults().partitions());
        request.defaults().replicas().ifPresent(call::setDefaultReplicas);
        request.defaults().minInSyncReplicas().ifPresent(call::setDefaultMinIsr);
        request.topics().forEach(topic -> call.addTopics(encodeTopic(topic)));
        return NodeMessage.newBuilder().setCreate(call).build();
    }

    private static NodeMessage encodeGrow(PartitionCreationRequest request) {
        GrowCall.Builder call =
                GrowCall.newBuilder().setRequestId(Ids.encode(request.id())).setValidateOnly(request.validateOnly());
        request.topics().forEach(topic -> call.addTopics(encodePartitions(topic)));
        return NodeMessage.newBuilder().setGrow(call).build();
    }

    private static NodeMessage encodeDelete(DeleteRequest request) {
        return NodeMessage.newBuilder()
                .setDelete(DeleteCall.newBuilder()
                        .setRequestId(Ids.encode(request.id()))
                        .addAllNames(request.names())
                        .addAllTopicIds(
                                request.topicIds().stream().map(Ids::encode).toList()))
                .build();
    }

    private static TopicResult encodeOutcome(TopicOutcome outcome) {
        TopicResult.Builder result = TopicResult.newBuilder();
        if (outcome instanceof TopicOutcome.Done done) {
            result.setDone(done.encode());
        } else if (outcome instanceof TopicOutcome.Refused refused) {
            TopicResult.Refused.Builder encoded = result.getRefusedBuilder()
                    .setErrorCode(refused.refusal().error().code())
                    .setMessage(refused.refusal().message());
            Optional.ofNullable(refused.name()).ifPresent(encoded::setName);
            Optional.ofNullable(refused.id()).map(Ids::encode).ifPresent(encoded::setTopicId);
        }
        return result.build();
    }

    private static CreateRequest decodeCreate(CreateCall call) {
        TopicDefaults defaults = new TopicDefaults(
                call.getDefaultPartitions(),
                call.hasDefaultReplicas() ? OptionalInt.of(call.getDefaultReplicas()) : OptionalInt.empty(),
                call.getDefaultMinIsr() > 0 ? OptionalInt.of(call.getDefaultMinIsr()) : OptionalInt.empty());
        List<TopicSpec> topics =
                call.getTopicsList().stream().map(TopicCallCodec::decodeTopic).toList();
        return new CreateRequest(
                Ids.decode(call.getRequestId()), topics, defaults, call.getValidateOnly(), call.getInternal());
    }

    private static PartitionCreationRequest decodeGrow(GrowCall call) {
        List<NewPartitions> topics = call.getTopicsList().stream()
                .map(TopicCallCodec::decodePartitions)
                .toList();
        return new PartitionCreationRequest(Ids.decode(call.getRequestId()), topics, call.getValidateOnly());
    }

    private static DeleteRequest decodeDelete(DeleteCall call) {
        return new DeleteRequest(
                Ids.decode(call.getRequestId()),
                call.getNamesList(),
                call.getTopicIdsList().stream().map(Ids::decode).toList());
    }

    private static TopicOutcome decodeOutcome(TopicResult result) {
        if (result.hasDone()) {
            return TopicOutcome.Done.decode(result.getDone());
        }
        TopicResult.Refused refused = result.getRefused();
        return new TopicOutcome.Refused(
                refused.hasName() ? refused.getName() : null,
                refused.hasTopicId() ? Ids.decode(refused.getTopicId()) : null,
                new Refusal(ErrorCode.of(refused.getErrorCode()), refused.getMessage()));
    }

    private static RequestedTopic encodeTopic(TopicSpec topic) {
        RequestedTopic.Builder requested = RequestedTopic.newBuilder()
                .setName(topic.name())
                .setPartitions(topic.partitions())
                .setReplicas(topic.replicas());
        topic.assignments()
                .forEach((index, nodes) -> requested.putAssignments(
                        index,
                        RequestedTopic.Replicas.newBuilder().addAllNodes(nodes).build()));
        topic.configs().forEach((name, value) -> {
            RequestedTopic.Setting.Builder setting =
                    requested.addSettingsBuilder().setName(name);
            Optional.ofNullable(value).ifPresent(setting::setValue);
        });
        return requested.build();
    }

    private static TopicSpec decodeTopic(RequestedTopic topic) {
        Map<Integer, List<Integer>> assignments = new HashMap<>();
        topic.getAssignmentsMap().forEach((index, replicas) -> assignments.put(index, replicas.getNodesList()));
        Map<String, @Nullable String> configs = new LinkedHashMap<>();
        topic.getSettingsList()
                .forEach(setting -> configs.put(setting.getName(), setting.hasValue() ? setting.getValue() : null));
        return new TopicSpec(topic.getName(), topic.getPartitions(), topic.getReplicas(), assignments, configs);
    }

    private static RequestedPartitions encodePartitions(NewPartitions asked) {
        RequestedPartitions.Builder requested =
                RequestedPartitions.newBuilder().setTopic(asked.topic()).setTotal(asked.total());
        List<List<Integer>> assignments = asked.assignments();
        if (assignments != null) {
            requested.setAssigned(true);
            assignments.forEach(nodes -> requested.addAssignmentsBuilder().addAllNodes(nodes));
        }
        return requested.build();
    }

    private static NewPartitions decodePartitions(RequestedPartitions asked) {
        List<List<Integer>> assignments = asked.getAssignmentsList().stream()
                .map(RequestedTopic.Replicas::getNodesList)
                .toList();
        return new NewPartitions(asked.getTopic(), asked.getTotal(), asked.getAssigned() ? assignments : null);
    }
}
