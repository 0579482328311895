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
 * All that runs on the partitions' event loop, for whoever wires it to the rest of a node. A request handler is given only the
 * few of these that it needs.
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
