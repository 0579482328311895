package io.tideline.broker.partition;

import io.tideline.broker.network.GuardedLoop;
import io.tideline.broker.routing.MetadataCache;
import io.tideline.broker.routing.PartitionRouter;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.coordinator.transaction.TransactionCoordinators;
import io.tideline.log.replication.Replicas;
import io.tideline.log.shard.Shard;
import io.tideline.log.store.LogStore;
import io.tideline.protocol.peer.PeerCalls;

/**
 * The components that run on the shard's loop, for the code that wires them to the rest of a node. A request handler is
 * given only the few that it needs.
 */
public record PartitionServices(
        GuardedLoop loop,
        LogStore store,
        Replicas replicas,
        Shard shard,
        MetadataCache metadata,
        PartitionRouter router,
        PeerCalls calls,
        GroupCoordinators groups,
        TransactionCoordinators transactions) {}
