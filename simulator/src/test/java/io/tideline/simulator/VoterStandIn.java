package io.tideline.simulator;

import io.tideline.broker.control.session.QuorumMembership;
import io.tideline.broker.control.session.SeatCall;
import io.tideline.broker.control.session.SeatReply;
import io.tideline.broker.peer.VoterInfo;
import io.tideline.metadata.controller.FolderHistory;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.protocol.Endpoint;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A node's place among the voters of the {@link RaftStandIn}, which never change. A voter on an empty or outdated
 * folder asks the controller to be admitted again, as a real one does, though the stand-in counts its vote all along.
 */
final class VoterStandIn implements QuorumMembership {
    private final Set<Integer> voters;
    private final int nodeId;
    private boolean isAdmitted;

    VoterStandIn(Set<Integer> voters, Host host) {
        this.voters = voters;
        this.nodeId = host.id;
        this.isAdmitted = voters.contains(nodeId) && host.history.condition() != FolderHistory.Condition.NEVER_USED;
    }

    @Override
    public Set<Integer> listedVoters() {
        return voters;
    }

    @Override
    public Set<Integer> knownVoters() {
        return voters;
    }

    @Override
    public Map<Integer, Endpoint> voterAddresses(int round) {
        return SimulatedDialer.addressesOf(voters);
    }

    @Override
    public void nodesChanged(ClusterImage image) {}

    @Override
    public void reconcile(ClusterImage image) {}

    @Override
    public boolean hasVoter() {
        return isAdmitted;
    }

    @Override
    public boolean isVoterRunning() {
        return isAdmitted;
    }

    @Override
    public Optional<SeatCall> seatRequest() {
        return voters.contains(nodeId)
                ? Optional.of(SeatCall.newBuilder()
                        .setVoter(VoterInfo.newBuilder().setNodeId(nodeId))
                        .setRunning(isAdmitted)
                        .build())
                : Optional.empty();
    }

    @Override
    public void seatAnswered(SeatReply reply) {
        isAdmitted |= reply.getNext() == SeatReply.Next.SEATED;
    }

    @Override
    public void unseat(String cause, Runnable then) {
        isAdmitted = false;
        then.run();
    }

    @Override
    public void controllerGone(int nodeId) {}
}
