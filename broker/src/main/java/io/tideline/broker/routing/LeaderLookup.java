package io.tideline.broker.routing;

import io.tideline.metadata.image.NodeInfo;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import org.jspecify.annotations.Nullable;

/** Whether this node can serve a client's request for a partition. */
public sealed interface LeaderLookup {
    record Led(PartitionId partition) implements LeaderLookup {}

    /** With the place to go instead, if there is one; a client that is told needs no Metadata request. */
    record NotLed(ErrorCode error, @Nullable Redirect redirect) implements LeaderLookup {}

    record Redirect(NodeInfo leader, int leaderEpoch) {}
}
