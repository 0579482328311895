package io.tideline.log.replication;

import io.tideline.protocol.peer.PeerCalls;
import io.tideline.protocol.replica.IsrProposal;
import io.tideline.protocol.replica.ReplicaReport;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * Everything outside that replication acts on. {@link #execute} runs a task on the event loop, after the current one.
 */
public interface ReplicationContext extends Executor {
    /** A connection to one leader that is redialled until it is stopped. */
    interface Dialing {
        void stop();
    }

    void schedule(Runnable task, long delayMillis);

    NodeClock clock();

    /** Is given the calls that come over a replication connection. */
    PeerCalls calls();

    /** Sends proposals to the controller, or loses them. The answer, if any, comes as new metadata. */
    void propose(long ownNodeEpoch, List<IsrProposal> changes);

    /** Sends reports to the controller, or loses them. */
    void report(long ownNodeEpoch, List<ReplicaReport> reports);

    /**
     * A leadership of this node is about to end because a follower has reported a later epoch, ahead of the metadata.
     * Clients should be told.
     */
    void onSuperseded(ToLeader.Superseded news);

    /** Connects to a leader node, and again whenever the connection is lost, telling {@code session} of each. */
    Dialing dial(int leaderNode, long ownNodeEpoch, LeaderSession session);
}
