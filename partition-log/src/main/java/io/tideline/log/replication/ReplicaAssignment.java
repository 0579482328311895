package io.tideline.log.replication;

import io.tideline.log.cleaning.LogPolicy;
import io.tideline.log.state.LogView;
import io.tideline.log.store.ReplicaName;
import io.tideline.protocol.replica.ReplicaFlags;
import io.tideline.protocol.replica.ReplicaReport;
import java.util.List;

/**
 * What the controller has decided about a partition that this node holds a replica of.
 *
 * @param replicas the in-sync replicas and the out-of-sync ones together
 * @param leader a node id, or negative if there is none
 * @param leaderNodeEpoch the leader's node epoch when it was elected. The leadership is void under any other.
 * @param partitionEpoch changes with every decision about the partition
 * @param handingOver whether the leader is asked to drain its epoch, so that the next can begin with nothing lost
 * @param uncleanEpoch the last leader epoch whose leader may have lacked committed records, or -1
 */
public record ReplicaAssignment(
        ReplicaName name,
        List<Integer> replicas,
        List<Integer> isr,
        ReplicaFlags flags,
        int leader,
        int leaderEpoch,
        long leaderNodeEpoch,
        int partitionEpoch,
        boolean handingOver,
        int uncleanEpoch,
        int minInSyncReplicas,
        LogPolicy policy) {

    /** A report to the controller from the replica with this log. */
    ReplicaReport report(ReplicaReport.Kind kind, LogView log) {
        return new ReplicaReport(
                name.partition(),
                leaderEpoch,
                partitionEpoch,
                kind,
                log.lastEpoch(),
                log.endOffset(),
                log.startOffset());
    }
}
