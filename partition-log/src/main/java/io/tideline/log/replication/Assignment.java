package io.tideline.log.replication;

import io.tideline.log.cleaning.LogPolicy;
import io.tideline.log.store.ReplicaName;
import java.util.List;

/**
 * What the controller has decided about a partition that this node holds a replica of.
 *
 * @param replicas the in-sync replicas and the out-of-sync ones together
 * @param leader a node id, or negative if there is none
 * @param leaderNodeEpoch the leader's node epoch when it was elected. The leadership is void under any other.
 * @param version changes with every decision about the partition
 */
public record Assignment(
        ReplicaName name,
        List<Integer> replicas,
        List<Integer> isr,
        Marks marks,
        int leader,
        int leaderEpoch,
        long leaderNodeEpoch,
        int version,
        int minInSyncReplicas,
        LogPolicy policy) {}
