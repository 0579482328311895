package io.tideline.broker.api;

import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.routing.MetadataCache;
import io.tideline.broker.routing.PartitionRouter;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.coordinator.transaction.TransactionCoordinators;
import io.tideline.log.shard.Shard;
import io.tideline.metadata.image.ClusterImage;
import java.util.function.LongSupplier;

/**
 * The parts of a node that request handlers use. Each area of the API passes its handlers only those that they need.
 *
 * @param producerIds returns a new producer id at each call, on any thread
 */
public record ApiContext(
        NodeConfig config,
        MetadataCache metadata,
        PartitionRouter router,
        Shard shard,
        GroupCoordinators groups,
        TransactionCoordinators transactions,
        LongSupplier producerIds,
        ControlPlane control,
        MeterRegistry meters) {
    public ClusterImage image() {
        return metadata.image();
    }

    public ClusterDescription cluster() {
        return new ClusterDescription(config.nodeId(), control);
    }
}
