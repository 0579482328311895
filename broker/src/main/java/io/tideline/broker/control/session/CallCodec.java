package io.tideline.broker.control.session;

import io.tideline.metadata.controller.CreateRequest;
import io.tideline.metadata.controller.DeleteRequest;
import io.tideline.metadata.controller.GrowRequest;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.topic.NewPartitions;
import io.tideline.metadata.topic.TopicDefaults;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.replica.IsrProposal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Converts controller calls and their outcomes to and from their form on the peer link. */
final class CallCodec {
    private CallCodec() {}

    static NodeMessage encode(CreateRequest request) {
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

    static NodeMessage encode(GrowRequest request) {
        GrowCall.Builder call =
                GrowCall.newBuilder().setRequestId(Ids.encode(request.id())).setValidateOnly(request.validateOnly());
        request.topics().forEach(topic -> call.addTopics(encodePartitions(topic)));
        return NodeMessage.newBuilder().setGrow(call).build();
    }

    static NodeMessage encode(DeleteRequest request) {
        return NodeMessage.newBuilder()
                .setDelete(DeleteCall.newBuilder()
                        .setRequestId(Ids.encode(request.id()))
                        .addAllNames(request.names())
                        .addAllTopicIds(
                                request.topicIds().stream().map(Ids::encode).toList()))
                .build();
    }

    static NodeMessage encode(long leaderNodeEpoch, List<IsrProposal> proposals) {
        IsrCall.Builder call = IsrCall.newBuilder().setLeaderNodeEpoch(leaderNodeEpoch);
        for (IsrProposal proposal : proposals) {
            call.addProposals(ProposedIsr.newBuilder()
                    .setTopicId(Ids.encode(proposal.partition().topicId()))
                    .setIndex(proposal.partition().index())
                    .setLeaderEpoch(proposal.leaderEpoch())
                    .setVersion(proposal.version())
                    .addAllIsr(proposal.isr())
                    .putAllJoinedAtNodeEpoch(proposal.joinedAtNodeEpoch()));
        }
        return NodeMessage.newBuilder().setIsr(call).build();
    }

    static TopicResult encode(TopicOutcome outcome) {
        if (outcome instanceof TopicOutcome.Done done) {
            return TopicResult.newBuilder().setDone(done.encode()).build();
        }
        Refusal refusal = ((TopicOutcome.Refused) outcome).refusal();
        TopicResult.Refused.Builder refused = TopicResult.Refused.newBuilder()
                .setErrorCode(refusal.error().code())
                .setMessage(refusal.message());
        Optional.ofNullable(outcome.name()).ifPresent(refused::setName);
        Optional.ofNullable(outcome.id()).map(Ids::encode).ifPresent(refused::setTopicId);
        return TopicResult.newBuilder().setRefused(refused).build();
    }

    static CreateRequest decode(CreateCall call) {
        TopicDefaults defaults = new TopicDefaults(
                call.getDefaultPartitions(),
                call.hasDefaultReplicas() ? OptionalInt.of(call.getDefaultReplicas()) : OptionalInt.empty(),
                call.getDefaultMinIsr() > 0 ? OptionalInt.of(call.getDefaultMinIsr()) : OptionalInt.empty());
        List<TopicSpec> topics =
                call.getTopicsList().stream().map(CallCodec::decodeTopic).toList();
        return new CreateRequest(
                Ids.decode(call.getRequestId()), topics, defaults, call.getValidateOnly(), call.getInternal());
    }

    static GrowRequest decode(GrowCall call) {
        List<NewPartitions> topics =
                call.getTopicsList().stream().map(CallCodec::decodePartitions).toList();
        return new GrowRequest(Ids.decode(call.getRequestId()), topics, call.getValidateOnly());
    }

    static DeleteRequest decode(DeleteCall call) {
        return new DeleteRequest(
                Ids.decode(call.getRequestId()),
                call.getNamesList(),
                call.getTopicIdsList().stream().map(Ids::decode).toList());
    }

    static List<IsrProposal> decode(IsrCall call) {
        return call.getProposalsList().stream()
                .map(proposal -> new IsrProposal(
                        new PartitionId(Ids.decode(proposal.getTopicId()), proposal.getIndex()),
                        proposal.getLeaderEpoch(),
                        proposal.getVersion(),
                        proposal.getIsrList(),
                        proposal.getJoinedAtNodeEpochMap()))
                .toList();
    }

    static TopicOutcome decode(TopicResult result) {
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
