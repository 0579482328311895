package io.tideline.metadata.quorum;

import io.tideline.protocol.text.UserText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.proto.RaftProtos.ServerRpcProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.util.function.CheckedSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What only the quorum's leader can ask of Ratis: to change the members, and to transfer the leadership. For one
 * thread.
 */
final class LeaderRequests {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderRequests.class);
    private static final long TRANSFER_MILLIS = 500;

    private final RaftServer.Division division;
    private final ClientId clientId = ClientId.randomId();
    private final AtomicLong callIds = new AtomicLong();

    /** While a new member catches up, Ratis's configuration does not show that a change has begun. */
    private CompletableFuture<?> lastChange = CompletableFuture.completedFuture(null);

    private @Nullable Voter lastRefused;

    LeaderRequests(RaftServer.Division division) {
        this.division = division;
    }

    /**
     * Takes the next step in adding or replacing a node's voter. Ratis does not check whom an append was meant for, so the new one
     * must not start until the removal of the old one has committed.
     */
    VoterJoinStep addVoter(Voter voter, boolean running) {
        List<RaftPeer> current = settledMembers().orElse(null);
        if (current == null) {
            return VoterJoinStep.WAIT;
        }
        if (current.stream().anyMatch(peer -> peer.getId().equals(voter.peerId()))) {
            return VoterJoinStep.SEATED;
        }
        List<RaftPeer> others = new ArrayList<>(current);
        boolean occupied = others.removeIf(peer -> Voter.isOnNode(peer.getId(), voter.nodeId()));
        // Nor does Ratis check who answers, so one process at a shared address would count as two voters.
        if (others.stream()
                .anyMatch(peer -> peer.getAddress().equals(voter.peer().getAddress()))) {
            if (!voter.equals(lastRefused)) {
                LOG.error(
                        "Node {} gets no vote: another voter has its Ratis address, {}. Give each a 'raft.listener' of its own that the others can reach, and restart it",
                        voter.nodeId(),
                        UserText.quote(voter.raftEndpoint().toString()));
            }
            lastRefused = voter;
            return VoterJoinStep.WAIT;
        }
        if (!occupied && !running) {
            return VoterJoinStep.START;
        }
        if (!occupied) {
            others.add(voter.peer());
            change(current, others);
        } else if (!running && !Voter.isOnNode(division.getId(), voter.nodeId())) {
            change(current, others);
        }
        return VoterJoinStep.WAIT;
    }

    /** Whether it has committed that a node's voter is a member. */
    boolean hasVoter(int nodeId) {
        return settledMembers().stream().flatMap(List::stream).anyMatch(peer -> Voter.isOnNode(peer.getId(), nodeId));
    }

    /** Begins to remove a node's voter, unless it is this one, and returns whether it has committed that it has none. */
    boolean removeVoter(int nodeId) {
        List<RaftPeer> current = settledMembers().orElse(null);
        if (current == null || Voter.isOnNode(division.getId(), nodeId)) {
            return false;
        }
        List<RaftPeer> others = new ArrayList<>(current);
        boolean occupied = others.removeIf(peer -> Voter.isOnNode(peer.getId(), nodeId));
        if (occupied) {
            change(current, others);
        }
        return !occupied;
    }

    /** Hands over to the follower that was heard from last, or failing that just steps down. */
    void transferLeadership() {
        division.getInfo().getRoleInfoProto().getLeaderInfo().getFollowerInfoList().stream()
                .min(Comparator.comparingLong(ServerRpcProto::getLastRpcElapsedTimeMs))
                .map(follower -> RaftPeerId.valueOf(follower.getId().getId()))
                .ifPresent(successor -> {
                    transferTo(successor).thenAccept(done -> {
                        if (!done) {
                            transferTo(null);
                        }
                    });
                });
    }

    /** Empty while they are changing, or if this voter does not lead. */
    private Optional<List<RaftPeer>> settledMembers() {
        if (!lastChange.isDone()) {
            return Optional.empty();
        }
        RaftConfiguration members = division.getRaftConf();
        boolean settled = members.getPreviousPeers().isEmpty()
                && members.getLogEntryIndex() <= division.getRaftLog().getLastCommittedIndex();
        return settled && division.getInfo().isLeaderReady()
                ? Optional.of(List.copyOf(members.getCurrentPeers()))
                : Optional.empty();
    }

    private CompletableFuture<Boolean> transferTo(@Nullable RaftPeerId successor) {
        return attempt(() -> division.getRaftServer()
                .transferLeadershipAsync(new TransferLeadershipRequest(
                        clientId,
                        division.getId(),
                        division.getMemberId().getGroupId(),
                        callIds.incrementAndGet(),
                        successor,
                        TRANSFER_MILLIS)));
    }

    private void change(List<RaftPeer> from, List<RaftPeer> to) {
        SetConfigurationRequest.Arguments arguments = SetConfigurationRequest.Arguments.newBuilder()
                .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
                .setServersInCurrentConf(from)
                .setServersInNewConf(to)
                .build();
        lastChange = attempt(() -> division.getRaftServer()
                        .setConfigurationAsync(new SetConfigurationRequest(
                                clientId,
                                division.getId(),
                                division.getMemberId().getGroupId(),
                                callIds.incrementAndGet(),
                                arguments)))
                .thenAccept(done -> {
                    if (done) {
                        LOG.info(
                                "The voters are now {}",
                                to.stream().map(RaftPeer::getId).toList());
                    }
                });
    }

    /** Whoever wants one of these goes on asking for it, so a failure is only logged. */
    private static CompletableFuture<Boolean> attempt(
            CheckedSupplier<CompletableFuture<RaftClientReply>, IOException> request) {
        CompletableFuture<RaftClientReply> reply;
        try {
            reply = request.get();
        } catch (IOException refused) {
            reply = CompletableFuture.failedFuture(refused);
        }
        return reply.handle((answer, failure) -> {
            boolean done = failure == null && answer.isSuccess();
            if (!done) {
                LOG.debug("Ratis did not do as asked: {}", answer, failure);
            }
            return done;
        });
    }
}
