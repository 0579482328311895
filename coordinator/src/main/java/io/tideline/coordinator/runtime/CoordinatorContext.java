package io.tideline.coordinator.runtime;

import io.tideline.metadata.access.Caller;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.protocol.peer.PeerCalls;
import io.tideline.protocol.version.ClusterVersion;
import java.util.Collection;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/** What coordinators need of their node. */
public interface CoordinatorContext {
    /** The cluster's time, for what is stored and shown. */
    long nowMillis();

    /** A clock that is never set, for timeouts. Only the difference between two readings means anything. */
    long monotonicMillis();

    /** Whether {@link #nowMillis} may be the reason for deleting or aborting something. */
    boolean trustsClock();

    /** How much of the time since then may not have passed, whatever the clock says. */
    long skippedMillisSince(long storedMillis);

    /** How long ago a stored time is known to be. */
    default long millisSince(long storedMillis) {
        return trustsClock() ? Math.max(0, nowMillis() - storedMillis - skippedMillisSince(storedMillis)) : 0;
    }

    RandomGenerator random();

    void schedule(Runnable task, long delayMillis);

    boolean hasController();

    PeerCalls calls();

    /** The metadata that the node's replicas have taken. */
    ClusterImage image();

    /** Says of a topic's name whether all of these may describe it, under the ACLs of {@link #image}. */
    Predicate<String> visibleToAll(Collection<Caller> callers);

    /** What records and calls to other nodes are written at. */
    default ClusterVersion clusterVersion() {
        return image().clusterVersion();
    }
}
