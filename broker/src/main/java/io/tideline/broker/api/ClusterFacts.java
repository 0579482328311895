package io.tideline.broker.api;

import io.tideline.broker.control.ControlPlane;
import io.tideline.metadata.image.ClusterImage;
import java.util.UUID;

/** What Metadata and DescribeCluster both say of the cluster. */
final class ClusterFacts {
    static final UUID NO_TOPIC_ID = new UUID(0, 0);

    // Nothing is restricted, so these are all of Kafka's operations on each kind of resource, by their numbers.
    private static final int TOPIC_OPERATIONS = bits(3, 4, 5, 6, 7, 8, 10, 11);
    private static final int CLUSTER_OPERATIONS = bits(5, 7, 8, 9, 10, 11, 12);
    private static final int GROUP_OPERATIONS = bits(3, 6, 8, 10, 11);
    private static final int NOT_ASKED = Integer.MIN_VALUE;

    private final int nodeId;
    private final ControlPlane control;

    ClusterFacts(int nodeId, ControlPlane control) {
        this.nodeId = nodeId;
        this.control = control;
    }

    static int topicOperations(boolean asked) {
        return asked ? TOPIC_OPERATIONS : NOT_ASKED;
    }

    static int groupOperations(boolean asked) {
        return asked ? GROUP_OPERATIONS : NOT_ASKED;
    }

    static int clusterOperations(boolean asked) {
        return asked ? CLUSTER_OPERATIONS : NOT_ASKED;
    }

    /** Clients send admin calls to the node named here. Any node takes them, so this one stands in when it must. */
    int controllerId(ClusterImage image) {
        int controller = control.controllerId();
        return image.isLive(controller) ? controller : nodeId;
    }

    private static int bits(int... operations) {
        int bits = 0;
        for (int operation : operations) {
            bits |= 1 << operation;
        }
        return bits;
    }
}
