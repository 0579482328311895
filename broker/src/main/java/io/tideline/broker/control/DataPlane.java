package io.tideline.broker.control;

import io.netty.channel.EventLoop;
import io.tideline.broker.control.session.ImageListener;
import io.tideline.broker.peer.ReplicationAcceptor;
import io.tideline.metadata.clock.ClusterClock;
import java.util.function.LongSupplier;

/**
 * What the control plane needs of the rest of a node.
 *
 * @param replicationLoop where connections for replication live, in both directions
 * @param diskProgress for any thread: the progress of the records that wait for the disk, as a
 *     {@link io.tideline.metadata.liveness.StallClock} takes it
 */
public record DataPlane(
        EventLoop replicationLoop,
        ReplicationAcceptor acceptor,
        ImageListener listener,
        LongSupplier diskProgress,
        ClusterClock clock) {}
