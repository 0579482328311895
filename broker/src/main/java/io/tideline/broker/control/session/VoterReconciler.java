package io.tideline.broker.control.session;

import io.tideline.broker.peer.ControlScheduler;
import io.tideline.broker.peer.VoterInfo;
import io.tideline.metadata.controller.Controller;
import io.tideline.metadata.controller.VoterChange;
import io.tideline.metadata.image.VoterSet;
import io.tideline.protocol.Refusal;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Changes the members of the Raft group to match the voters in the metadata. It runs on the controller. Belongs to the
 * control loop.
 */
final class VoterReconciler {
    /** Longer than Ratis is given to hand over, so that one try does not spoil the last. */
    private static final int TICKS_BETWEEN_HANDOVERS = 10;

    static final long TICK_MILLIS = 100;

    private final ControlScheduler loop;
    private final int selfId;
    private final Controller controller;
    private final QuorumLeader quorum;
    private final RecentEntries recent;
    private final Collection<NodeSession> sessions;
    private boolean stepping;
    private int ticksLeaving;

    /** {@code sessions} is a live view. */
    VoterReconciler(
            ControlScheduler loop,
            int selfId,
            Controller controller,
            QuorumLeader quorum,
            RecentEntries recent,
            Collection<NodeSession> sessions) {
        this.loop = loop;
        this.selfId = selfId;
        this.controller = controller;
        this.quorum = quorum;
        this.recent = recent;
        this.sessions = sessions;
    }

    CompletableFuture<Optional<Refusal>> change(VoterChange request) {
        return quorum.secondClusterRemedy().thenCompose(remedy -> controller.changeVoters(request, seatless(), remedy));
    }

    private Set<Integer> seatless() {
        return sessions.stream()
                .filter(session -> isRegistered(session) && session.isSeatless())
                .map(NodeSession::nodeId)
                .collect(Collectors.toSet());
    }

    /** Takes the next step of any change that is under way. A node that joins asks for its steps itself. */
    void tick() {
        VoterSet voters = controller.voters();
        if (!voters.isChanging() || stepping) {
            return;
        }
        if (voters.joining() != VoterSet.NOBODY) {
            step(voters, quorum.hasVoter(voters.joining()));
        } else if (!isMajority(voters.target(), session -> true)) {
            // Once begun in Ratis, the change would hold up every commit until that majority is back.
            ticksLeaving = 0;
        } else if (voters.leaving() != selfId) {
            step(voters, quorum.removeVoter(voters.leaving()));
        } else if (ticksLeaving++ % TICKS_BETWEEN_HANDOVERS == 0) {
            quorum.transferLeadership();
        }
    }

    CompletableFuture<SeatReply> seat(NodeSession session, SeatCall call) {
        VoterInfo voter = call.getVoter();
        SeatReply.Builder reply = SeatReply.newBuilder().setFounding(quorum.bootstrapRecord());
        if (voter.getNodeId() != session.nodeId() || !isRegistered(session)) {
            return CompletableFuture.completedFuture(reply.build());
        }
        // A controller that has been deposed may not know that the node's voter has already been added.
        return (call.getRunning() ? CompletableFuture.completedFuture(true) : controller.confirm())
                .thenCompose(current -> controller.voters().target().contains(voter.getNodeId())
                        ? quorum.addVoter(voter, call.getRunning())
                                .thenApply(next -> SeatReply.Next.valueOf(next.name()))
                        : CompletableFuture.completedFuture(SeatReply.Next.NO_SEAT))
                .thenApply(next -> reply.setNext(next).build());
    }

    /** Whether these sessions' nodes could commit by themselves, both before and after any change that is under way. */
    boolean isMajority(Predicate<NodeSession> counts) {
        VoterSet voters = controller.voters();
        return isMajority(voters.settled(), counts) && isMajority(voters.target(), counts);
    }

    private boolean isMajority(Collection<Integer> voters, Predicate<NodeSession> counts) {
        return sessions.stream()
                        .filter(session -> session.isSeated() && voters.contains(session.nodeId()))
                        .filter(counts)
                        .mapToInt(NodeSession::nodeId)
                        .distinct()
                        .count()
                > voters.size() / 2;
    }

    private void step(VoterSet change, CompletableFuture<Boolean> made) {
        stepping = true;
        loop.when(
                made,
                isMade -> {
                    stepping = false;
                    if (isMade) {
                        // The node has yet to ask again, and its vote must count for whatever is asked next.
                        sessions.stream()
                                .filter(session -> session.nodeId() == change.joining() && isRegistered(session))
                                .forEach(NodeSession::markSeated);
                        controller.votersChanged(change);
                    }
                },
                loop::fail);
    }

    private boolean isRegistered(NodeSession session) {
        return recent.image()
                .node(session.nodeId())
                .filter(node -> !node.fenced() && node.incarnation().equals(session.incarnation()))
                .isPresent();
    }
}
