package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.topic.TopicLimits;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.ElectLeadersRequest;
import io.tideline.protocol.message.ElectLeadersRequest.TopicPartitions;
import io.tideline.protocol.message.ElectLeadersResponse;
import io.tideline.protocol.message.ElectLeadersResponse.PartitionResult;
import io.tideline.protocol.message.ElectLeadersResponse.ReplicaElectionResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Decides one ElectLeaders request. A preferred election only begins a handover, which the asking node then waits for. */
final class ElectionCall {
    private static final byte PREFERRED = 0;
    private static final byte UNCLEAN = 1;
    private static final Refusal NOT_NEEDED =
            new Refusal(ErrorCode.ELECTION_NOT_NEEDED, "The partition needs no such election.");

    private final DecisionBuilder draft;
    private final ReplicaElections reports;
    private final boolean unclean;

    private ElectionCall(DecisionBuilder draft, ReplicaElections reports, boolean unclean) {
        this.draft = draft;
        this.reports = reports;
        this.unclean = unclean;
    }

    static Decision<ElectLeadersResponse> decide(
            ClusterImage image, ReplicaElections reports, ElectLeadersRequest request) {
        DecisionBuilder draft = new DecisionBuilder(image);
        if (request.electionType() != PREFERRED && request.electionType() != UNCLEAN) {
            return draft.reply(ElectLeadersResponse.builder()
                    .errorCode(ErrorCode.INVALID_REQUEST.code())
                    .build());
        }
        ElectionCall call = new ElectionCall(draft, reports, request.electionType() == UNCLEAN);
        List<TopicPartitions> named = request.topicPartitions();
        List<ReplicaElectionResult> results = (named == null ? call.allThatNeedOne() : named)
                .stream()
                        .map(topic -> new ReplicaElectionResult(
                                topic.topic(),
                                topic.partitions().stream()
                                        .distinct()
                                        .map(index -> call.elect(topic.topic(), index))
                                        .toList()))
                        .toList();
        return draft.reply(
                ElectLeadersResponse.builder().replicaElectionResults(results).build());
    }

    static boolean awaitsReports(ClusterImage image, ReplicaElections reports, ElectLeadersRequest request) {
        return request.electionType() == UNCLEAN
                && image.imbalanced().stream()
                        .anyMatch(id -> image.partition(id).orElseThrow().leader() == PartitionMetadata.NO_LEADER
                                && !reports.hasHeardAll(image, id));
    }

    private List<TopicPartitions> allThatNeedOne() {
        Map<String, List<Integer>> byTopic = new TreeMap<>();
        draft.image().imbalanced().stream()
                .filter(id -> isNeeded(draft.partition(id)))
                .limit(TopicLimits.MAX_PARTITIONS_ELECTED)
                .forEach(id -> byTopic.computeIfAbsent(draft.topicOf(id).name(), name -> new ArrayList<>())
                        .add(id.index()));
        return byTopic.entrySet().stream()
                .map(topic -> new TopicPartitions(topic.getKey(), topic.getValue()))
                .toList();
    }

    private boolean isNeeded(PartitionMetadata now) {
        return unclean ? now.leader() == PartitionMetadata.NO_LEADER : now.leader() != now.preferred();
    }

    private PartitionResult elect(String topic, int index) {
        Optional<Refusal> refusal = TopicChecks.partition(draft.image(), topic, index)
                .or(() -> elect(
                        new PartitionId(draft.image().topic(topic).orElseThrow().id(), index)));
        return new PartitionResult(
                index,
                refusal.map(Refusal::error).orElse(ErrorCode.NONE).code(),
                refusal.map(Refusal::message).orElse(null));
    }

    private Optional<Refusal> elect(PartitionId id) {
        PartitionMetadata now = draft.partition(id);
        if (!isNeeded(now)) {
            return Optional.of(NOT_NEEDED);
        }
        if (unclean && !reports.hasHeardAll(draft.image(), id)) {
            return Optional.of(new Refusal(
                    ErrorCode.ELIGIBLE_LEADERS_NOT_AVAILABLE,
                    "Not every replica that is up has said yet what it holds. Try again."));
        }
        if (unclean) {
            return reports.electUncleanly(draft, id)
                    ? Optional.empty()
                    : Optional.of(new Refusal(
                            ErrorCode.ELIGIBLE_LEADERS_NOT_AVAILABLE,
                            "None of the partition's replicas is up. Start one of %s.".formatted(now.replicas())));
        }
        if (!Elections.mayPreferredLead(draft.image(), now)) {
            return Optional.of(new Refusal(
                    ErrorCode.PREFERRED_LEADER_NOT_AVAILABLE,
                    "Node %s is down, out of sync, damaged or not meant to lead.".formatted(now.preferred())));
        }
        if (now.successor() != now.preferred()) {
            draft.change(id, now.handingTo(now.preferred()));
        }
        return Optional.empty();
    }
}
