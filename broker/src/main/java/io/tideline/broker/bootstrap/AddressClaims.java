package io.tideline.broker.bootstrap;

import io.tideline.broker.peer.Hello;
import io.tideline.broker.startup.StartupException;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.protocol.text.UserText;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a node from bootstrapping a new cluster at an address where an older one expects it. A node that has lost its
 * disk, and whose settings list only itself, can learn of its cluster in no other way than by being dialled. Belongs to
 * the control loop.
 */
public final class AddressClaims {
    /** How often a controller dials a node that is down. A node with no controller dials the voters as often. */
    public static final long DIAL_MILLIS = 200;

    /** How long a lone founder listens first. */
    static final long LISTEN_MILLIS = 3 * DIAL_MILLIS;

    private final int selfId;
    private final Set<Integer> listed;
    private @Nullable Hello latest;

    public AddressClaims(int selfId, Set<Integer> listed) {
        this.selfId = selfId;
        this.listed = Set.copyOf(listed);
    }

    /**
     * Records a {@link Hello}, whether or not it was rejected.
     *
     * @param image null until the node has one
     * @throws StartupException if another cluster's controller asks for a node that is a cluster by itself
     */
    public void greeted(Hello hello, String ownClusterId, @Nullable ClusterImage image) {
        // VoterDiscovery finds out which cluster a listed voter belongs to.
        if (hello.getToNodeId() != selfId
                || hello.getClusterId().isEmpty()
                || hello.getClusterId().equals(ownClusterId)
                || listed.contains(hello.getNodeId())) {
            return;
        }
        latest = hello;
        // One stray node must not stop a cluster, so this takes a controller, which speaks for a quorum.
        if (hello.hasProbe() && image != null && image.nodes().stream().allMatch(node -> node.id() == selfId)) {
            throw new StartupException(
                    ("Node %s is a cluster by itself, at an address where node %s, the controller of cluster %s, expects it. "
                                    + "To join that cluster, set the data folder aside, with any records written to it, and list that cluster's voters in 'controller.quorum.voters'. "
                                    + "To stay apart, change 'peer.listener'.")
                            .formatted(selfId, hello.getNodeId(), UserText.quote(hello.getClusterId())));
        }
    }

    /** @throws StartupException if a node of any other cluster has asked for this one */
    void checkFounding(String clusterId) {
        if (latest != null && !latest.getClusterId().equals(clusterId)) {
            throw new StartupException(
                    ("Node %s will not found a new cluster, because node %s of cluster %s expects it at this address. "
                                    + "To join that cluster, list its present voters in 'controller.quorum.voters'. "
                                    + "To begin anew, stop its nodes first.")
                            .formatted(selfId, latest.getNodeId(), UserText.quote(latest.getClusterId())));
        }
    }
}
