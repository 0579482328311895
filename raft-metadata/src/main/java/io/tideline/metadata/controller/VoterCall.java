package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.image.VoterSet;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.text.UserText;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;

/** Decides one request to add or remove a voter. Asking for the opposite of a change that is under way calls it off. */
final class VoterCall {
    private static final int MAX_VOTERS = 5;

    private final ClusterImage image;
    private final VoterSet voters;
    private final VoterChange request;

    private VoterCall(ClusterImage image, VoterSet voters, VoterChange request) {
        this.image = image;
        this.voters = voters;
        this.request = request;
    }

    /**
     * The reply is empty if the change is under way or has been made.
     *
     * @param seatless the voters that are up, but are not members of the Raft group
     * @param secondClusterRemedy what the operator must do first, if the controller is the only voter, before another
     *     is added
     */
    static Decision<Optional<Refusal>> decide(
            ClusterImage image,
            VoterSet voters,
            Set<Integer> seatless,
            Optional<String> secondClusterRemedy,
            VoterChange request) {
        DecisionBuilder draft = new DecisionBuilder(image);
        VoterCall call = new VoterCall(image, voters, request);
        if (request.clusterId() != null && !request.clusterId().equals(image.clusterId())) {
            return draft.reply(call.refuse(
                    ErrorCode.INCONSISTENT_CLUSTER_ID,
                    "the request is for cluster %s, and this is cluster %s."
                            .formatted(UserText.quote(request.clusterId()), UserText.quote(image.clusterId()))));
        }
        if (call.isBegun()) {
            return draft.reply(Optional.empty());
        }
        Optional<Refusal> refusal = call.checkTurn()
                .or(() -> request.adds() ? call.checkAddition(secondClusterRemedy) : call.checkRemoval(seatless));
        if (refusal.isEmpty()) {
            VoterSet next = request.adds()
                    ? voters.adding(request.nodeId(), request.id())
                    : voters.removing(request.nodeId(), request.id());
            draft.add(MetadataRecord.newBuilder().setVoters(next.encode()));
        }
        return draft.reply(refusal);
    }

    /** The outcome of an accepted request, once its change has been made or cancelled. */
    static Optional<Refusal> outcome(ClusterImage image, VoterSet voters, VoterChange request) {
        return voters.target().contains(request.nodeId()) == request.adds()
                ? Optional.empty()
                : new VoterCall(image, voters, request)
                        .refuse(ErrorCode.INVALID_REQUEST, "a later request has called the change off.");
    }

    static boolean isUnderWay(VoterSet voters, VoterChange request) {
        return voters.isChanging()
                && voters.subject() == request.nodeId()
                && request.adds() == (voters.joining() != VoterSet.NOBODY);
    }

    private boolean isBegun() {
        return voters.requestId().equals(request.id()) || isUnderWay(voters, request);
    }

    private Optional<Refusal> checkTurn() {
        if (!voters.isChanging() || voters.subject() == request.nodeId()) {
            return Optional.empty();
        }
        boolean joins = voters.joining() != VoterSet.NOBODY;
        return refuse(
                ErrorCode.INVALID_REQUEST,
                "node %s is still being %s. Wait for that, or call it off by %s that node."
                        .formatted(voters.subject(), joins ? "added" : "removed", joins ? "removing" : "adding"));
    }

    private Optional<Refusal> checkAddition(Optional<String> secondClusterRemedy) {
        if (voters.target().contains(request.nodeId())) {
            return refuse(ErrorCode.DUPLICATE_VOTER, "it is one already.");
        }
        NodeInfo node = image.node(request.nodeId()).orElse(null);
        if (node == null || node.state().duty() == NodeState.Duty.RETIRED) {
            return refuse(ErrorCode.BROKER_ID_NOT_REGISTERED, "there is no such node in the cluster. Start it first.");
        }
        if (!isUp(node.id())) {
            return refuse(ErrorCode.BROKER_NOT_AVAILABLE, "it is down. Start it first.");
        }
        if (node.state().duty() == NodeState.Duty.DECOMMISSIONING) {
            return refuse(ErrorCode.INVALID_REQUEST, "it is being decommissioned.");
        }
        if (voters.target().size() >= MAX_VOTERS) {
            return refuse(
                    ErrorCode.INVALID_REQUEST,
                    "there are %s voters, which is the limit. Remove one first.".formatted(MAX_VOTERS));
        }
        // A live voter added to a live majority leaves one.
        return secondClusterRemedy
                .filter(why -> voters.settled().size() == 1)
                .flatMap(why -> refuse(ErrorCode.INVALID_REQUEST, why));
    }

    private Optional<Refusal> checkRemoval(Set<Integer> seatless) {
        SortedSet<Integer> left = voters.target();
        if (!left.remove(request.nodeId())) {
            return refuse(ErrorCode.VOTER_NOT_FOUND, "it is not one. The voters are %s.".formatted(left));
        }
        if (left.isEmpty()) {
            return refuse(ErrorCode.INVALID_REQUEST, "it is the last one. Add another first.");
        }
        List<Integer> absent =
                left.stream().filter(id -> !isUp(id) || seatless.contains(id)).toList();
        if (left.size() - absent.size() <= left.size() / 2) {
            return refuse(
                    ErrorCode.INVALID_REQUEST,
                    "the voters %s would have no majority, as %s cannot vote now. Start or remove those first."
                            .formatted(left, absent));
        }
        return Optional.empty();
    }

    private boolean isUp(int nodeId) {
        return image.node(nodeId)
                .filter(node -> !node.fenced() && !node.state().stopping())
                .isPresent();
    }

    private Optional<Refusal> refuse(ErrorCode error, String why) {
        String what = request.adds() ? "Cannot add node %s as a voter: " : "Cannot remove node %s as a voter: ";
        return Optional.of(new Refusal(error, what.formatted(request.nodeId()) + why));
    }
}
