package io.tideline.broker.control.session;

import io.tideline.broker.event.Event;
import io.tideline.broker.folder.FolderState;
import io.tideline.metadata.clock.ClusterClock;
import io.tideline.metadata.liveness.StallClock;
import io.tideline.protocol.Endpoint;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * The node that a {@link ControllerLink} speaks for.
 *
 * @param clientEndpoints as they are advertised, by the name of the listener
 * @param peerEndpoint where other nodes reach this one
 * @param rack empty if the node has none
 * @param diskProgress the progress of the records that wait for the disk, in the form that a {@link StallClock} takes
 * @param events takes the cluster's events, on the control loop
 * @param requestIds makes ids that no other node will make, on any thread
 */
public record LinkedNode(
        Map<String, Endpoint> clientEndpoints,
        Endpoint peerEndpoint,
        String rack,
        FolderState folder,
        QuorumMembership membership,
        ImageListener listener,
        LongSupplier diskProgress,
        ClusterClock clock,
        Consumer<Event> events,
        Supplier<UUID> requestIds) {}
