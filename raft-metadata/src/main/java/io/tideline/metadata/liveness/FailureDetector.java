package io.tideline.metadata.liveness;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.records.FenceCause;
import io.tideline.protocol.ThreadOwner;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Decides when the controller fences a node. It owns no thread, socket or clock, and lives as long as one controller.
 *
 * <p>A process that has died shows at once: its connection closes and its port refuses a dial. A frozen machine or a
 * cut cable shows only as silence. Being wrong costs an election and never a record, so neither needs a long wait.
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

    /** The last controller was silent for an election timeout before this one could begin to listen. */
    private static final long PREDECESSOR_SILENCE_MILLIS = 1000;

    private static final long GIVE_WAY_PAUSE_MILLIS = 1000;

    /**
     * How long a node must be healthy to count as steady, after it was fenced for silence or a stalled disk. It doubles
     * with each repeat.
     */
    private static final long STEADY_MILLIS = 5000;

    private static final int MAX_DOUBLINGS = 6;
    private static final long FORGIVEN_MILLIS = STEADY_MILLIS << (MAX_DOUBLINGS + 1);

    /** What the detector asks the controller to do. None may call back into it before returning. */
    public interface Actions {
        /** Connects to the node's peer address, and reports to {@link #dialled}. */
        void dial(NodeInfo node);

        void fence(NodeInfo node, FenceCause cause);

        void markSteady(NodeInfo node, boolean forgiven);

        /** Transfers the Raft leadership, and so the controller, to another voter, if there is one. */
        void giveWay();
    }

    /** How a dial ended. */
    public enum Answer {
        SAME_PROCESS,
        OTHER_PROCESS,
        REFUSED,
        UNCLEAR
    }

    private final ThreadOwner thread = new ThreadOwner("the failure detector");
    private final Actions actions;
    private final Map<Integer, Watch> watches = new TreeMap<>();
    private final StallClock commits = new StallClock();
    private final int ownNodeId;
    private long lastTickMillis;
    private long sinceGivingWayMillis;

    /** Dials every live node at once, which finds the dead ones and tells the rest who the controller is. */
    public FailureDetector(ClusterImage image, int ownNodeId, int lastController, long nowMillis, Actions actions) {
        this.ownNodeId = ownNodeId;
        this.actions = actions;
        this.lastTickMillis = nowMillis;
        nodesChanged(image);
        Watch predecessor = watches.get(lastController);
        if (predecessor != null && lastController != ownNodeId) {
            predecessor.silentMillis = PREDECESSOR_SILENCE_MILLIS;
        }
        watches.values().forEach(this::dial);
    }

    public void nodesChanged(ClusterImage image) {
        thread.check();
        watches.values().removeIf(watch -> !image.isLive(watch.node.id(), watch.node.epoch()));
        for (NodeInfo node : image.nodes()) {
            if (!node.fenced()) {
                watches.computeIfAbsent(node.id(), id -> new Watch(node)).node = node;
            }
        }
    }

    /** A message came from this process. It vouches for the node only if it is the process that registered. */
    public void heard(int nodeId, UUID incarnation) {
        thread.check();
        watchOf(nodeId, incarnation).ifPresent(watch -> {
            watch.silentMillis = 0;
            watch.heardOnce = true;
            watch.sinceContactMillis = 0;
            watch.promptDials = 0;
        });
    }

    /** The process says that records have waited too long for its disk. */
    public void stalled(int nodeId, UUID incarnation) {
        thread.check();
        watchOf(nodeId, incarnation).ifPresent(watch -> fence(watch, FenceCause.FENCE_CAUSE_STALLED));
        if (nodeId == ownNodeId) {
            // The fencing would wait for the same disk.
            giveWay();
        }
    }

    /** A closed connection alone proves nothing: the node may be about to make another. */
    public void connectionClosed(int nodeId, UUID incarnation) {
        thread.check();
        watchOf(nodeId, incarnation).ifPresent(this::dial);
    }

    public void dialled(NodeInfo node, Answer answer) {
        thread.check();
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

    /** {@code commitProgress} is the controller's, as a {@link StallClock} takes it. */
    public void tick(long nowMillis, long commitProgress) {
        thread.check();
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
            countHealthyTime(watch, listenedMillis);
        }
        sinceGivingWayMillis += listenedMillis;
        commits.tick(listenedMillis, commitProgress);
        if (watches.values().stream().filter(FailureDetector::hasFallenSilent).count() > 1) {
            // When several fall silent at once, this node may be the one that is cut off. A successor has not yet heard
            // from any of them, so it will not step down for the same reason.
            giveWay();
        }
        if (commits.isStalled()) {
            // Ratis commits nothing past its leader's own disk, yet that leader's heartbeats keep it the leader.
            giveWay();
        }
    }

    /** The controller has resigned: dials that are still under way lead to nothing. */
    public void stop() {
        thread.check();
        watches.clear();
    }

    private void countHealthyTime(Watch watch, long elapsedMillis) {
        if (watch.node.relapses() == 0 || watch.fencing) {
            return;
        }
        watch.healthyMillis = watch.silentMillis > SILENCE_MILLIS / 2 ? 0 : watch.healthyMillis + elapsedMillis;
        long neededMillis = STEADY_MILLIS << Math.min(watch.node.relapses() - 1, MAX_DOUBLINGS);
        if (!watch.node.steady() && !watch.markingSteady && watch.healthyMillis >= neededMillis) {
            watch.markingSteady = true;
            actions.markSteady(watch.node, false);
        } else if (!watch.forgiving && watch.healthyMillis >= FORGIVEN_MILLIS) {
            watch.forgiving = true;
            actions.markSteady(watch.node, true);
        }
    }

    private static boolean hasFallenSilent(Watch watch) {
        return watch.heardOnce && !watch.fencing && watch.silentMillis > SILENCE_MILLIS / 2;
    }

    private void giveWay() {
        if (sinceGivingWayMillis >= GIVE_WAY_PAUSE_MILLIS) {
            sinceGivingWayMillis = 0;
            actions.giveWay();
        }
    }

    private Optional<Watch> watchOf(int nodeId, UUID incarnation) {
        return Optional.ofNullable(watches.get(nodeId))
                .filter(watch -> watch.node.incarnation().equals(incarnation));
    }

    private void dial(Watch watch) {
        if (!watch.dialling && !watch.fencing) {
            watch.dialling = true;
            watch.sinceContactMillis = 0;
            actions.dial(watch.node);
        }
    }

    private void fence(Watch watch, FenceCause cause) {
        if (!watch.fencing) {
            watch.fencing = true;
            actions.fence(watch.node, cause);
        }
    }

    /** What is known of one live node epoch. */
    private static final class Watch {
        NodeInfo node;
        long healthyMillis;
        boolean markingSteady;
        boolean forgiving;
        long silentMillis;
        long sinceContactMillis;
        int promptDials;
        boolean heardOnce;
        boolean dialling;
        boolean fencing;

        Watch(NodeInfo node) {
            this.node = node;
        }
    }
}
