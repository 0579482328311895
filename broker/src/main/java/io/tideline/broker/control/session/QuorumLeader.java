package io.tideline.broker.control.session;

import io.tideline.broker.peer.FoundingRecord;
import io.tideline.broker.peer.VoterInfo;
import io.tideline.metadata.quorum.VoterJoinStep;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** What the controller needs of the voter that it runs on, which leads the metadata quorum. Used on the control loop. */
public interface QuorumLeader {
    /** The controller that this node last had a session with, or {@link ControllerLink#NO_CONTROLLER}. */
    int lastController();

    /** The cluster's bootstrap record, with the voters as they are now. */
    FoundingRecord bootstrapRecord();

    /** Has another voter take over. */
    void transferLeadership();

    /** Takes the next step in making a voter a member. {@code running} is whether it has started Raft. */
    CompletableFuture<VoterJoinStep> addVoter(VoterInfo voter, boolean running);

    /** Completes with whether it has committed that a node's voter is a member. */
    CompletableFuture<Boolean> hasVoter(int nodeId);

    /** Takes the next step in removing another node's voter, and completes with whether it is gone. */
    CompletableFuture<Boolean> removeVoter(int nodeId);

    /**
     * Completes on the control loop with what the operator must do so that this node could not found a second cluster, or
     * with nothing if it is safe.
     */
    CompletableFuture<Optional<String>> secondClusterRemedy();
}
