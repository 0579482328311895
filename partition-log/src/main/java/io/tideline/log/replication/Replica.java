package io.tideline.log.replication;

import io.tideline.log.store.ReplicaLog;
import io.tideline.protocol.replica.ReplicaReport;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One partition on this node: its log, what the controller last said of it, and the role that follows from that. */
final class Replica {
    /**
     * How long a topic that allows unclean elections waits for members that are down, if one that is up is in doubt.
     */
    private static final long CANDIDATE_WAIT_MILLIS = 10_000;

    /** A connection is between two node epochs, and of no use once either is over. */
    record Route(int leaderNode, long leaderNodeEpoch, long ownNodeEpoch) {}

    /** A role lasts as long as this stays the same. */
    record Term(Route route, int leaderEpoch) {}

    final ReplicaLog log;

    @Nullable
    ReplicaAssignment assignment;

    @Nullable
    Term term;

    @Nullable
    ReplicaRole role;

    /** A later epoch than the assignment's, as reported by a follower. */
    ToLeader.@Nullable Superseded successor;

    private long candidateMillis;

    Replica(ReplicaLog log) {
        this.log = log;
        log.onDurable(() -> {
            if (role != null) {
                role.onDurable();
            }
        });
        log.onBounds(() -> {
            if (role != null) {
                role.onBounds();
            }
        });
    }

    void assign(ReplicaAssignment next, int nodeId) {
        if (assignment == null && next.flags().damaged().contains(nodeId)) {
            // An earlier process found the damage, and only the controller remembers.
            log.suspectAll();
        }
        if (assignment == null || assignment.leaderEpoch() != next.leaderEpoch()) {
            candidateMillis = 0;
        }
        if (successor != null && successor.leaderEpoch() <= next.leaderEpoch()) {
            successor = null;
        }
        if (role instanceof Follower follower) {
            follower.tellLeaderOf(next);
        }
        assignment = next;
    }

    void endRole() {
        ReplicaRole ending = role;
        role = null;
        term = null;
        if (ending != null) {
            ending.end();
        }
    }

    boolean isInSync(int nodeId) {
        return assignment != null
                && assignment.isr().contains(nodeId)
                && !assignment.flags().mustCatchUp(nodeId);
    }

    /** Advances the timers, and returns the reports that the controller has yet to act on. */
    List<ReplicaReport> reports(int nodeId, SegmentRepairer repairer, long elapsedMillis) {
        ReplicaAssignment known = assignment;
        if (known == null) {
            return List.of();
        }
        List<ReplicaReport.Kind> kinds = new ArrayList<>(0);
        if (known.flags().damaged().contains(nodeId) ? !repairer.isSuspect(log) : repairer.isDamaged(log)) {
            kinds.add(repairer.isDamaged(log) ? ReplicaReport.Kind.DAMAGED : ReplicaReport.Kind.REPAIRED);
        }
        if (known.leader() < 0) {
            candidateMillis += elapsedMillis;
            kinds.add(
                    candidateMillis < CANDIDATE_WAIT_MILLIS
                            ? ReplicaReport.Kind.CANDIDATE
                            : ReplicaReport.Kind.IMPATIENT_CANDIDATE);
        }
        return kinds.stream().map(kind -> known.report(kind, log.state())).toList();
    }
}
