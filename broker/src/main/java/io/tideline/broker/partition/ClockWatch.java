package io.tideline.broker.partition;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.log.replication.NodeClock;
import io.tideline.metadata.clock.ClusterClock;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.protocol.version.Feature;
import java.time.Instant;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells whether this node's clock may be trusted to expire data, and warns when its wall clock is skewed. */
public final class ClockWatch implements NodeClock {
    private static final Logger LOG = LoggerFactory.getLogger(ClockWatch.class);

    private final int nodeId;
    private final ClusterClock clock;

    /** At cluster version 1 nodes do not compare clocks, so each trusts its own. */
    private volatile boolean isAlone;

    private boolean wasOff;
    private int clusterSize;

    public ClockWatch(int nodeId, ClusterClock clock, MeterRegistry meters) {
        this.nodeId = nodeId;
        this.clock = clock;
        Gauge.builder("tideline.clock.offset", () -> clock.wallOffsetMillis() / 1000.0)
                .description("How far this node's wall clock is ahead of the cluster's time")
                .baseUnit("seconds")
                .register(meters);
        Gauge.builder("tideline.clock.trusted", () -> isTrusted() ? 1 : 0)
                .description("1 while data may expire by this node's idea of the time")
                .register(meters);
    }

    @Override
    public boolean isTrusted() {
        return isAlone || clock.isAgreed();
    }

    @Override
    public long slackMillis() {
        return clock.slackMillis();
    }

    @Override
    public OptionalLong lagMillis() {
        return clock.wallLagMillis();
    }

    @Override
    public long leaptMillis() {
        return clock.leaptMillis();
    }

    @Override
    public int clusterSize() {
        return clusterSize;
    }

    /** Call it on the shard's loop. */
    public void onMetadata(ClusterImage image) {
        clusterSize = image.nodes().size();
        isAlone = !image.clusterVersion().has(Feature.CLUSTER_TIME);
        boolean isOff =
                image.node(nodeId).filter(node -> node.state().clockIsOff()).isPresent();
        if (isOff && !wasOff) {
            LOG.warn(
                    "This node's clock is far from the other nodes': it says {}, and the cluster goes by {}. Set the clocks right",
                    Instant.ofEpochMilli(clock.report().wallMillis()),
                    clock.instant());
        }
        wasOff = isOff;
    }
}
