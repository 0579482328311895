package io.tideline.broker.control;

import io.tideline.broker.peer.ControlLoop;
import io.tideline.broker.peer.LocalPeer;
import io.tideline.metadata.controller.Handovers;
import io.tideline.metadata.image.ClusterImage;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Waits, before a node stops, until others have taken over its partitions and then the controller's work. It gives up
 * after a bounded time: they then take over as from a node that has failed. Belongs to the control loop.
 */
final class ControlledShutdown {
    static final long TIMEOUT_MILLIS = 5_000;

    private static final Logger LOG = LoggerFactory.getLogger(ControlledShutdown.class);
    private static final long LOOK_MILLIS = 10;

    /** Long enough for an election. */
    private static final long TIMEOUT_WITHOUT_CONTROLLER_MILLIS = 1_500;

    private final ControlLoop loop;
    private final LocalPeer self;
    private final NodeRoles roles;
    private final CompletableFuture<Void> done;
    private long waitedMillis;
    private long aloneMillis;
    private long versionSeen = -1;
    private boolean relieved;
    private boolean givingWay;

    ControlledShutdown(ControlLoop loop, LocalPeer self, NodeRoles roles, CompletableFuture<Void> done) {
        this.loop = loop;
        this.self = self;
        this.roles = roles;
        this.done = done;
    }

    void start() {
        roles.link().announceStop();
        look();
    }

    private void look() {
        int controller = roles.link().controllerId();
        if (!relieved) {
            roles.link()
                    .appliedImage()
                    .filter(image -> image.version() != versionSeen)
                    .ifPresent(this::judge);
        }
        if (relieved && !givingWay) {
            givingWay = roles.voterLifecycle()
                    .seat()
                    .flatMap(LocalVoter::controller)
                    .map(ActiveController::handOver)
                    .orElse(false);
        }
        // The old controller stays until it sees the new one, for which its vote may be needed.
        if (relieved && (!givingWay || (controller != ControllerLink.NO_CONTROLLER && controller != self.nodeId()))) {
            done.complete(null);
        } else if (waitedMillis >= TIMEOUT_MILLIS || aloneMillis >= TIMEOUT_WITHOUT_CONTROLLER_MILLIS) {
            LOG.info(
                    "Stopping without a full handover: {}",
                    aloneMillis > 0 ? "there is no controller" : "it is taking too long");
            done.complete(null);
        } else {
            waitedMillis += LOOK_MILLIS;
            aloneMillis = controller == ControllerLink.NO_CONTROLLER ? aloneMillis + LOOK_MILLIS : 0;
            loop.after(LOOK_MILLIS, this::look);
        }
    }

    private void judge(ClusterImage image) {
        versionSeen = image.version();
        boolean othersStay = image.nodes().stream()
                .anyMatch(node -> node.id() != self.nodeId()
                        && !node.fenced()
                        && !node.state().stopping());
        relieved = !othersStay
                || ImagePublisher.epochOf(self, image).isEmpty()
                || (image.node(self.nodeId()).orElseThrow().state().stopping()
                        && Handovers.isRelieved(image, self.nodeId()));
    }
}
