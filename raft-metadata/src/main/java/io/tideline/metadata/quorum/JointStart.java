package io.tideline.metadata.quorum;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Collection;
import org.apache.ratis.proto.RaftProtos.RaftPeerRole;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.util.LifeCycle;

/**
 * Lets a voter vote that has started in the middle of its own addition or removal.
 *
 * <p>While the members change, an election takes a majority of the old ones and one of the new. Ratis starts a server
 * that is not among both in a state in which it refuses every vote until a leader has called. Going from one voter to two
 * or back, there can be no leader without that vote. No public call ends the state, hence the reflection.
 */
final class JointStart {
    private JointStart() {}

    /** Does nothing to a server that is running, or that its log does not name as a member. */
    static void enableVoting(RaftServer.Division division) {
        if (division.getInfo().getLifeCycleState() != LifeCycle.State.STARTING) {
            return;
        }
        // The lock under which a leader's call does the same.
        synchronized (division) {
            if (division.getInfo().getLifeCycleState() != LifeCycle.State.STARTING) {
                return;
            }
            RaftConfiguration members = division.getRaftConf();
            try {
                if (includes(members.getCurrentPeers(), division)) {
                    Method start = division.getClass().getDeclaredMethod("startAsPeer", RaftPeerRole.class);
                    start.setAccessible(true);
                    start.invoke(division, RaftPeerRole.FOLLOWER);
                } else if (includes(members.getPreviousPeers(), division)) {
                    // With no election timer, as one that is leaving shuts itself down when it would stand.
                    Field lifeCycle = division.getClass().getDeclaredField("lifeCycle");
                    lifeCycle.setAccessible(true);
                    ((LifeCycle) lifeCycle.get(division)).transition(LifeCycle.State.RUNNING);
                }
            } catch (ReflectiveOperationException cause) {
                throw new LinkageError("This release of Ratis cannot be made to vote during a change", cause);
            }
        }
    }

    private static boolean includes(Collection<RaftPeer> peers, RaftServer.Division division) {
        return peers.stream().anyMatch(peer -> peer.getId().equals(division.getId()));
    }
}
