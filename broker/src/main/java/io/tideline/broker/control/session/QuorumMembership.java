package io.tideline.broker.control.session;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.protocol.Endpoint;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a node knows of the metadata quorum's voters, and its own part among them. Used on the control loop. */
public interface QuorumMembership {
    /** The nodes in {@code controller.quorum.voters}. */
    Set<Integer> listedVoters();

    /** The voters as far as this node knows, with any that is joining or leaving. */
    Set<Integer> knownVoters();

    /** Whom to ask for the controller. A node's address may differ from one round of asking to the next. */
    Map<Integer, Endpoint> voterAddresses(int round);

    /** The nodes or the voters have changed, in an image in which this process is live. */
    void nodesChanged(ClusterImage image);

    /**
     * Starts or stops this node's voter as the metadata says. The image must hold this process's registration, or it could
     * be older than the voter. What cannot be done yet is done at a later call.
     */
    void reconcile(ClusterImage image);

    /** Whether this node has a voter, which may still be starting. */
    boolean hasVoter();

    boolean isVoterRunning();

    /** What a registered node asks the controller in order to become a voter, or to be confirmed as one. */
    Optional<SeatCall> seatRequest();

    void seatAnswered(SeatReply reply);

    /** Stops voting for good under the present disk id, and calls back when that is durable. */
    void unseat(String cause, Runnable then);

    /** Nothing listens any more where the last controller was, so an election need not wait for a timeout. */
    void controllerGone(int nodeId);
}
