package io.tideline.broker.partition;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.metadata.image.Capacity;
import io.tideline.metadata.image.ClusterImage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Publishes how many replicas and partitions this node's heap can hold, and warns when there are more. */
final class CapacityWatch {
    private static final Logger LOG = LoggerFactory.getLogger(CapacityWatch.class);

    private final int nodeId;
    private final Capacity capacity;
    private boolean wasOver;

    CapacityWatch(int nodeId, Capacity capacity, MeterRegistry meters) {
        this.nodeId = nodeId;
        this.capacity = capacity;
        Gauge.builder("tideline.replicas.limit", capacity::replicas)
                .description("Replicas that this node's heap can hold")
                .register(meters);
        Gauge.builder("tideline.partitions.limit", capacity::partitions)
                .description("Partitions of the cluster whose metadata this node's heap can hold")
                .register(meters);
    }

    /** Call it on the shard's loop. */
    void onMetadata(ClusterImage image) {
        int replicas = image.load(nodeId).replicas().size();
        boolean isOver = replicas > capacity.replicas() || image.partitionCount() > capacity.partitions();
        if (isOver && !wasOver) {
            LOG.warn(
                    "This node has {} replicas in a cluster of {} partitions, and its heap is sure to hold only {} of {}. Give it a larger heap",
                    replicas,
                    image.partitionCount(),
                    capacity.replicas(),
                    capacity.partitions());
        }
        wasOver = isOver;
    }
}
