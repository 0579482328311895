package io.tideline.broker.control.session;

import io.tideline.broker.folder.FolderState;
import io.tideline.broker.peer.ControlScheduler;
import io.tideline.broker.peer.PeerIdentity;
import io.tideline.broker.startup.StartupException;
import io.tideline.metadata.controller.RegistrationResult;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.TermHistory;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.PartitionId;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands the node's image to the data plane, as {@link ImageListener} promises, and tracks how far that has got. */
final class ImagePublisher {
    static final long NO_VERSION = -1;

    /** Past this, changes are merged here rather than queued without bound in the data plane. */
    private static final int MAX_UNFINISHED = 64;

    private static final Logger LOG = LoggerFactory.getLogger(ImagePublisher.class);

    private final ControlScheduler loop;
    private final PeerIdentity self;
    private final FolderState folder;
    private final ImageListener listener;
    private final Runnable progressed;
    private final Deque<Delivery> unfinished = new ArrayDeque<>();
    private @Nullable ImageChange pending;
    private @Nullable ClusterImage published;
    private boolean started;
    private boolean markingInUse;
    private boolean markingSeen;
    private boolean mustMarkSeen;
    private long appliedVersion = NO_VERSION;

    ImagePublisher(
            ControlScheduler loop, PeerIdentity self, FolderState folder, ImageListener listener, Runnable progressed) {
        this.loop = loop;
        this.self = self;
        this.folder = folder;
        this.listener = listener;
        this.progressed = progressed;
    }

    /** The epoch under which this very process is live in an image. */
    static OptionalLong epochOf(PeerIdentity self, ClusterImage image) {
        return image.node(self.nodeId()).stream()
                .filter(node -> !node.fenced() && node.incarnation().equals(self.incarnation()))
                .mapToLong(NodeInfo::epoch)
                .findAny();
    }

    /** The version up to which the listener has finished with every change. */
    long appliedVersion() {
        return appliedVersion;
    }

    void offer(ImageChange change) {
        if ((started ? change.whole() : epochOf(self, change.image()).isPresent())
                && change.image().history().lacks(folder.seen())) {
            // It would delete the partitions that this metadata does not know, and lead in epochs that have been used.
            throw new StartupException(
                    RegistrationResult.ofOlderMetadata(self.nodeId()).reason());
        }
        if (started) {
            pending = pending == null ? change : pending.followedBy(change);
        } else if (epochOf(self, change.image()).isPresent()) {
            started = true;
            pending = ImageChange.wholeOf(change.image());
        }
        deliver();
    }

    private void deliver() {
        ImageChange change = pending;
        if (change == null || markingInUse || unfinished.size() >= MAX_UNFINISHED) {
            return;
        }
        OptionalLong epoch = epochOf(self, change.image());

        pending = null;
        if (mayCreateReplicas(change)) {
            markingInUse = true;
            loop.onDisk(() -> folder.markInUse(change.image().history().point()), () -> {
                markingInUse = false;
                publish(change, epoch);
                deliver();
            });
        } else {
            mustMarkSeen |= change.partitions().stream().anyMatch(id -> holds(change.image(), id));
            publish(change, epoch);
            markSeenInBackground();
        }
    }

    /** In the background, as no failover should wait for it. */
    private void markSeenInBackground() {
        if (mustMarkSeen && !markingSeen) {
            TermHistory.Point point =
                    Objects.requireNonNull(published).history().point();
            mustMarkSeen = false;
            markingSeen = true;
            loop.onDisk(() -> markSeen(point), () -> {
                markingSeen = false;
                markSeenInBackground();
            });
        }
    }

    private void markSeen(TermHistory.Point point) {
        try {
            folder.markSeen(point);
        } catch (IOException failure) {
            // A node whose disk is full goes on, with the earlier note.
            LOG.debug("Cannot note the metadata's version", failure);
        }
    }

    private boolean mayCreateReplicas(ImageChange change) {
        ClusterImage before = published;
        return before == null
                || change.whole()
                || change.partitions().stream().anyMatch(id -> holds(change.image(), id) && !holds(before, id));
    }

    private boolean holds(ClusterImage image, PartitionId id) {
        return image.load(self.nodeId()).replicas().contains(id);
    }

    private void publish(ImageChange change, OptionalLong epoch) {
        Invariant.check(
                published == null || change.image().version() >= published.version(), "a node's image went back");
        published = change.image();
        CompletableFuture<Void> done = listener.apply(change, epoch);
        unfinished.add(new Delivery(change.image().version(), done));
        loop.when(done, nothing -> finished(), loop::fail);
    }

    private void finished() {
        long before = appliedVersion;
        while (!unfinished.isEmpty() && unfinished.element().succeeded()) {
            appliedVersion = unfinished.remove().version();
        }
        if (appliedVersion != before) {
            progressed.run();
            deliver();
        }
    }

    private record Delivery(long version, CompletableFuture<Void> done) {
        boolean succeeded() {
            return done.isDone() && !done.isCompletedExceptionally();
        }
    }
}
