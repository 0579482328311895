package io.tideline.broker.routing;

import io.tideline.metadata.image.NodeInfo;
import java.util.Optional;

/** Who leads a partition, if anyone does, as far as this node knows. */
public record LeaderAndEpoch(Optional<NodeInfo> leader, int epoch) {}
