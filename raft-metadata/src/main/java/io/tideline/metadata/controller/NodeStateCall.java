package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.AlterNodeRequest;
import io.tideline.protocol.message.AlterNodeResponse;
import io.tideline.protocol.text.UserText;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Decides one request to put a node into maintenance, to decommission it, or to end either. */
final class NodeStateCall {
    private static final List<NodeState.Duty> ON_REQUEST =
            List.of(NodeState.Duty.NORMAL, NodeState.Duty.MAINTENANCE, NodeState.Duty.DECOMMISSIONING);

    private NodeStateCall() {}

    static Decision<AlterNodeResponse> decide(ClusterImage image, Set<Integer> voters, AlterNodeRequest request) {
        DecisionBuilder draft = new DecisionBuilder(image);
        Optional<Refusal> refusal = alter(draft, voters, request);
        return draft.reply(new AlterNodeResponse(
                refusal.map(Refusal::error).orElse(ErrorCode.NONE).code(),
                refusal.map(Refusal::message).orElse(null)));
    }

    private static Optional<Refusal> alter(DecisionBuilder draft, Set<Integer> voters, AlterNodeRequest request) {
        NodeState.Duty duty = ON_REQUEST.stream()
                .filter(one -> one.name().equals(request.duty()))
                .findAny()
                .orElse(null);
        NodeInfo node = draft.image().node(request.nodeId()).orElse(null);
        if (duty == null) {
            return refuse(
                    ErrorCode.INVALID_REQUEST,
                    "A node's duty cannot be %s. Choose from %s."
                            .formatted(UserText.quote(request.duty()), ON_REQUEST));
        }
        if (node == null || node.state().duty() == NodeState.Duty.RETIRED) {
            boolean isDone = node != null && duty == NodeState.Duty.DECOMMISSIONING;
            return isDone
                    ? Optional.empty()
                    : refuse(
                            ErrorCode.BROKER_ID_NOT_REGISTERED,
                            "There is no node %s in the cluster.".formatted(request.nodeId()));
        }
        Optional<Refusal> refusal = duty == NodeState.Duty.DECOMMISSIONING
                ? checkDecommission(draft.image(), voters, node.id())
                : Optional.empty();
        if (refusal.isEmpty() && node.state().duty() != duty) {
            // A node whose decommissioning is cancelled gets its share of replicas back.
            boolean awaitsShare = node.state().awaitsShare() || node.state().duty() == NodeState.Duty.DECOMMISSIONING;
            draft.change(node.id(), node.state().withDuty(duty).withAwaitsShare(awaitsShare));
        }
        return refusal;
    }

    private static Optional<Refusal> checkDecommission(ClusterImage image, Set<Integer> voters, int nodeId) {
        String what = "Cannot decommission node %s: ".formatted(nodeId);
        if (voters.contains(nodeId)) {
            return refuse(ErrorCode.INVALID_REQUEST, what + "it is a voter. Remove it from the voters first.");
        }
        List<NodeInfo> others = image.nodes().stream()
                .filter(node -> node.id() != nodeId && node.state().takesReplicas())
                .toList();
        int left = others.size();
        for (Topic topic : image.topics()) {
            int replicas = topic.partitions().stream()
                    .mapToInt(partition -> partition.target().size())
                    .max()
                    .orElseThrow();
            if (replicas > left) {
                return refuse(
                        ErrorCode.INVALID_REPLICATION_FACTOR,
                        what
                                + "topic '%s' has %s replicas, and %s nodes would be left. Add a node, or give the topic fewer."
                                        .formatted(topic.name(), replicas, left));
            }
        }
        return Capacities.checkDrain(image, what, nodeId, others);
    }

    private static Optional<Refusal> refuse(ErrorCode error, String message) {
        return Optional.of(new Refusal(error, message));
    }
}
