package io.tideline.coordinator.runtime;

import io.tideline.metadata.access.Caller;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.protocol.peer.PeerCalls;
import io.tideline.protocol.version.ClusterVersion;
import java.util.Collection;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/** What a coordinator needs from the node that hosts it: clocks, a scheduler, metadata and calls to other nodes. */
public interface CoordinatorContext {
    /** The cluster's wall clock, for timestamps that are stored or shown. */
    long nowMillis();

    /** A monotonic clock, for timeouts. Only the difference between two readings is meaningful. */
    long monotonicMillis();

    /** Whether {@link #nowMillis} is reliable enough to expire or abort something by. */
    boolean trustsClock();

    /** How far the wall clock may have jumped forward since a stored timestamp. */
    long skippedMillisSince(long storedMillis);

    /** The time that has certainly passed since a stored timestamp. It is 0 while the clock is not trusted. */
    default long millisSince(long storedMillis) {
        return trustsClock() ? Math.max(0, nowMillis() - storedMillis - skippedMillisSince(storedMillis)) : 0;
    }

    RandomGenerator random();

    void schedule(Runnable task, long delayMillis);

    boolean hasController();

    PeerCalls calls();

    /** The metadata image that the node's replicas have applied. */
    ClusterImage image();

    /** Tests whether all of these callers may describe a topic, under the ACLs of {@link #image}. */
    Predicate<String> visibleToAll(Collection<Caller> callers);

    /** The version at which records and calls to other nodes are written. */
    default ClusterVersion clusterVersion() {
        return image().clusterVersion();
    }
}
