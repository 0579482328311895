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
    private @Nullable ImageChange held;
    private @Nullable ClusterImage handed;
    private boolean started;
    private boolean recording;
    private boolean noting;
    private boolean hasUnnoted;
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
            held = held == null ? change : held.followedBy(change);
        } else if (epochOf(self, change.image()).isPresent()) {
            started = true;
            held = ImageChange.wholeOf(change.image());
        }
        deliver();
    }

    private void deliver() {
        ImageChange change = held;
        if (change == null || recording || unfinished.size() >= MAX_UNFINISHED) {
            return;
        }
        OptionalLong epoch = epochOf(self, change.image());

        held = null;
        if (mayCreateReplicas(change)) {
            recording = true;
            loop.onDisk(() -> folder.markInUse(change.image().history().point()), () -> {
                recording = false;
                hand(change, epoch);
                deliver();
            });
        } else {
            hasUnnoted |= change.partitions().stream().anyMatch(id -> holds(change.image(), id));
            hand(change, epoch);
            noteSeen();
        }
    }

    /** In the background, as no failover should wait for it. */
    private void noteSeen() {
        if (hasUnnoted && !noting) {
            TermHistory.Point point = Objects.requireNonNull(handed).history().point();
            hasUnnoted = false;
            noting = true;
            loop.onDisk(() -> markSeen(point), () -> {
                noting = false;
                noteSeen();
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
        ClusterImage before = handed;
        return before == null
                || change.whole()
                || change.partitions().stream().anyMatch(id -> holds(change.image(), id) && !holds(before, id));
    }

    private boolean holds(ClusterImage image, PartitionId id) {
        return image.load(self.nodeId()).replicas().contains(id);
    }

    private void hand(ImageChange change, OptionalLong epoch) {
        Invariant.check(handed == null || change.image().version() >= handed.version(), "a node's image went back");
        handed = change.image();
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
