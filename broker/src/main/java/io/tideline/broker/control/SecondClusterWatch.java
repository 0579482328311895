package io.tideline.broker.control;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.broker.peer.ControlLoop;
import io.tideline.metadata.image.ClusterImage;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Warns the operator if this node, in a cluster of several, would bootstrap a second cluster on losing its data folder.
 * Belongs to the control loop.
 */
final class SecondClusterWatch {
    private static final Logger LOG = LoggerFactory.getLogger(SecondClusterWatch.class);
    private static final long REVIEW_MILLIS = 60_000;

    private final ControlConfig config;
    private final ControlLoop loop;
    private boolean hasStarted;
    private volatile boolean isAtRisk;

    SecondClusterWatch(ControlConfig config, ControlLoop loop, MeterRegistry meters) {
        this.config = config;
        this.loop = loop;
        Gauge.builder("tideline.node.may.found", () -> isAtRisk ? 1 : 0)
                .description("1 on a node of several that would found a second cluster if it lost its data folder")
                .register(meters);
    }

    void follow(ClusterImage image) {
        if (!hasStarted && image.nodes().size() > 1 && !SecondCluster.cannotFound(config, image.clusterId())) {
            hasStarted = true;
            review(image.clusterId());
        }
    }

    private void review(String clusterId) {
        loop.onDisk(
                () -> {
                    Optional<String> remedy = SecondCluster.remedy(config, clusterId);
                    if (!isAtRisk) {
                        remedy.ifPresent(text -> LOG.warn("The cluster has several nodes, and {}", text));
                    }
                    isAtRisk = remedy.isPresent();
                },
                () -> {
                    if (isAtRisk) {
                        loop.after(REVIEW_MILLIS, () -> review(clusterId));
                    }
                });
    }
}
