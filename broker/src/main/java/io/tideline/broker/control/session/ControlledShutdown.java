package io.tideline.broker.control.session;

import io.tideline.broker.peer.ControlScheduler;
import io.tideline.broker.peer.PeerIdentity;
import io.tideline.metadata.controller.Handovers;
import io.tideline.metadata.image.ClusterImage;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Waits, before a node stops, until other nodes have taken over its leaderships and then, if it is the controller, that
 * role. It gives up after a bounded time: they then take over as from a node that has failed. Belongs to the control
 * loop.
 */
public final class ControlledShutdown {
    public static final long TIMEOUT_MILLIS = 5_000;

    private static final Logger LOG = LoggerFactory.getLogger(ControlledShutdown.class);
    private static final long POLL_MILLIS = 10;

    /** Long enough for an election. */
    private static final long TIMEOUT_WITHOUT_CONTROLLER_MILLIS = 1_500;

    private final ControlScheduler loop;
    private final PeerIdentity self;
    private final ControllerLink link;
    private final BooleanSupplier handOverController;
    private final CompletableFuture<Void> done;
    private long waitedMillis;
    private long withoutControllerMillis;
    private long versionSeen = -1;
    private boolean partitionsHandedOver;
    private boolean transferringController;

    /**
     * @param handOverController does {@link ActiveController#handOver} if this node is the controller, and else returns
     *     false
     * @param done completed when the node may stop
     */
    public ControlledShutdown(
            SessionContext context,
            ControllerLink link,
            BooleanSupplier handOverController,
            CompletableFuture<Void> done) {
        this.loop = context.loop();
        this.self = context.self();
        this.link = link;
        this.handOverController = handOverController;
        this.done = done;
    }

    public void start() {
        link.announceStop();
        poll();
    }

    private void poll() {
        int controller = link.controllerId();
        if (!partitionsHandedOver) {
            link.appliedImage().filter(image -> image.version() != versionSeen).ifPresent(this::checkHandovers);
        }
        if (partitionsHandedOver && !transferringController) {
            transferringController = handOverController.getAsBoolean();
        }
        // The old controller stays until it sees the new one, for which its vote may be needed.
        if (partitionsHandedOver
                && (!transferringController
                        || (controller != ControllerLink.NO_CONTROLLER && controller != self.nodeId()))) {
            done.complete(null);
        } else if (waitedMillis >= TIMEOUT_MILLIS || withoutControllerMillis >= TIMEOUT_WITHOUT_CONTROLLER_MILLIS) {
            LOG.info(
                    "Stopping without a full handover: {}",
                    withoutControllerMillis > 0 ? "there is no controller" : "it is taking too long");
            done.complete(null);
        } else {
            waitedMillis += POLL_MILLIS;
            withoutControllerMillis =
                    controller == ControllerLink.NO_CONTROLLER ? withoutControllerMillis + POLL_MILLIS : 0;
            loop.after(POLL_MILLIS, this::poll);
        }
    }

    private void checkHandovers(ClusterImage image) {
        versionSeen = image.version();
        boolean othersStay = image.nodes().stream()
                .anyMatch(node -> node.id() != self.nodeId()
                        && !node.fenced()
                        && !node.state().stopping());
        partitionsHandedOver = !othersStay
                || ImagePublisher.epochOf(self, image).isEmpty()
                || (image.node(self.nodeId()).orElseThrow().state().stopping()
                        && Handovers.isRelieved(image, self.nodeId()));
    }
}
