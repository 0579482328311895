package io.tideline.metadata.liveness;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.records.FenceCause;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Decides when the controller gives a node up. It owns no thread, socket or clock, and lives as long as one controller.
 *
 * <p>A process that has died shows at once: its connection closes and its port refuses a dial. A frozen machine or a cut
 * cable shows only as silence. Being wrong costs an election and never a record, so neither needs a long wait.
 */
public final class FailureDetector {
    /** How often {@link #tick} is due. */
    public static final long TICK_MILLIS = 100;

    static final long SILENCE_MILLIS = 2000;

    /** A tick that comes later than this was held up by the controller's own pause, in which it could hear nobody. */
    private static final long MAX_COUNTED_TICK_MILLIS = 2 * TICK_MILLIS;

    /** A dying process can accept a dial and drop it, so an unclear answer is followed up at once, a few times. */
    private static final int MAX_PROMPT_DIALS = 3;

    private static final long REDIAL_MILLIS = 500;

    /** What the detector asks of its surroundings. Neither may call back into it before returning. */
    public interface Actions {
        /** Connects to the node's peer address, and reports to {@link #dialled}. */
        void dial(NodeInfo node);

        void fence(NodeInfo node, FenceCause cause);
    }

    /** How a dial ended. */
    public enum Answer {
        SAME_PROCESS,
        OTHER_PROCESS,
        REFUSED,
        UNCLEAR
    }

    private final Actions actions;
    private final Map<Integer, Watch> watches = new TreeMap<>();
    private long lastTickMillis;

    /** Dials every live node at once, which finds the dead ones and tells the rest who the controller is. */
    public FailureDetector(ClusterImage image, long nowMillis, Actions actions) {
        this.actions = actions;
        this.lastTickMillis = nowMillis;
        nodesChanged(image);
        watches.values().forEach(this::dial);
    }

    public void nodesChanged(ClusterImage image) {
        watches.values().removeIf(watch -> !image.isLive(watch.node.id(), watch.node.epoch()));
        for (NodeInfo node : image.nodes()) {
            if (!node.fenced()) {
                watches.computeIfAbsent(node.id(), id -> new Watch(node));
            }
        }
    }

    /** A message came from this process. It vouches for the node only if it is the process that registered. */
    public void heard(int nodeId, UUID incarnation) {
        watchOf(nodeId, incarnation).ifPresent(watch -> {
            watch.silentMillis = 0;
            watch.sinceContactMillis = 0;
            watch.promptDials = 0;
        });
    }

    /** A closed connection alone proves nothing: the node may be about to make another. */
    public void connectionClosed(int nodeId, UUID incarnation) {
        watchOf(nodeId, incarnation).ifPresent(this::dial);
    }

    public void dialled(NodeInfo node, Answer answer) {
        Watch watch = watches.get(node.id());
        if (watch == null || watch.node.epoch() != node.epoch()) {
            return;
        }
        watch.dialling = false;
        switch (answer) {
            case REFUSED -> fence(watch, FenceCause.FENCE_CAUSE_REFUSED);
            case OTHER_PROCESS -> fence(watch, FenceCause.FENCE_CAUSE_RESTARTED);
            case UNCLEAR -> {
                if (watch.promptDials++ < MAX_PROMPT_DIALS) {
                    dial(watch);
                }
            }
            // Only heartbeats count as life: a node that answers but cannot reach us would never learn of changes.
            case SAME_PROCESS -> {}
        }
    }

    public void tick(long nowMillis) {
        long listenedMillis = Math.min(nowMillis - lastTickMillis, MAX_COUNTED_TICK_MILLIS);
        lastTickMillis = nowMillis;
        for (Watch watch : watches.values()) {
            watch.silentMillis += listenedMillis;
            watch.sinceContactMillis += listenedMillis;
            if (watch.silentMillis >= SILENCE_MILLIS) {
                fence(watch, FenceCause.FENCE_CAUSE_SILENT);
            } else if (watch.sinceContactMillis >= REDIAL_MILLIS) {
                dial(watch);
            }
        }
    }

    /** The controller has resigned: dials that are still under way lead to nothing. */
    public void stop() {
        watches.clear();
    }

    private Optional<Watch> watchOf(int nodeId, UUID incarnation) {
        return Optional.ofNullable(watches.get(nodeId))
                .filter(watch -> watch.node.incarnation().equals(incarnation));
    }

    private void dial(Watch watch) {
        if (!watch.dialling && !watch.givenUp) {
            watch.dialling = true;
            watch.sinceContactMillis = 0;
            actions.dial(watch.node);
        }
    }

    private void fence(Watch watch, FenceCause cause) {
        if (!watch.givenUp) {
            watch.givenUp = true;
            actions.fence(watch.node, cause);
        }
    }

    /** What is known of one live node epoch. */
    private static final class Watch {
        final NodeInfo node;
        long silentMillis;
        long sinceContactMillis;
        int promptDials;
        boolean dialling;
        boolean givenUp;

        Watch(NodeInfo node) {
            this.node = node;
        }
    }
}
