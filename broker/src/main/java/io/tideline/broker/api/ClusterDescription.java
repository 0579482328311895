package io.tideline.broker.api;

import io.tideline.broker.control.ControlPlane;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import org.jspecify.annotations.Nullable;

/** What Metadata and DescribeCluster both say of the cluster. */
public final class ClusterDescription {

    public static final int NOT_ASKED = Integer.MIN_VALUE;

    // Every operation on the cluster. A guard narrows this where ACLs apply.
    private static final int CLUSTER_OPERATIONS = bits(ResourceType.CLUSTER);
    private static final int GROUP_OPERATIONS = bits(ResourceType.GROUP);

    private final int nodeId;
    private final ControlPlane control;

    ClusterDescription(int nodeId, ControlPlane control) {
        this.nodeId = nodeId;
        this.control = control;
    }

    public static int groupOperations(boolean asked) {
        return asked ? GROUP_OPERATIONS : NOT_ASKED;
    }

    public static int clusterOperations(boolean asked) {
        return asked ? CLUSTER_OPERATIONS : NOT_ASKED;
    }

    public static @Nullable String rackOf(NodeInfo node) {
        return node.rack().isEmpty() ? null : node.rack();
    }

    /**
     * Clients send admin requests to this node. Any node accepts them, so the local one is named while no controller is
     * live.
     */
    public int controllerId(ClusterImage image) {
        int controller = control.controllerId();
        return image.isLive(controller) ? controller : nodeId;
    }

    private static int bits(ResourceType type) {
        int bits = 0;
        for (AclOperation operation : type.operations()) {
            bits |= 1 << operation.code();
        }
        return bits;
    }
}
