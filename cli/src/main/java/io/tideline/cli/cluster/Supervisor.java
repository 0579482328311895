package io.tideline.cli.cluster;

import io.tideline.broker.startup.StartupException;
import io.tideline.cli.server.ServerCommand;
import io.tideline.cli.server.SupervisorLink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides when the nodes of a local cluster start, start again and stop.
 *
 * <p>It owns no thread, clock or process. Its methods and the tasks it schedules all run on one thread.
 */
final class Supervisor {
    /** Long enough to watch a failover. */
    static final Duration RESTART_DELAY = Duration.ofSeconds(10);

    static final Duration SLOW_START = Duration.ofSeconds(30);

    /**
     * Ctrl-C reaches the children and this process together. A child's exit is handled this much later, in case our own
     * signal is still on its way.
     */
    static final Duration SIGNAL_GRACE = Duration.ofMillis(200);

    /** Takes tasks from any thread, and runs them on the supervisor's. */
    interface Scheduler {
        void after(Duration delay, Runnable task);
    }

    private enum Phase {
        STARTING,
        RUNNING,
        STOPPING
    }

    /** The nodes that should run, which excludes decommissioned ones. */
    private final List<LocalNode> nodes;

    private final Function<LocalNode, SupervisedNode> launcher;
    private final Consumer<LocalNode> afterFirstStart;
    private final Scheduler scheduler;
    private final StartupOutput output;

    private final Map<LocalNode, SupervisedNode> running = new TreeMap<>(Comparator.comparingInt(LocalNode::id));
    private final Set<LocalNode> ready = new HashSet<>();
    private final Set<LocalNode> everReady = new HashSet<>();
    private Phase phase = Phase.STARTING;
    private @Nullable StartupException failure;

    /** @param afterFirstStart is given each node that becomes ready while the cluster starts, and may fail that start */
    Supervisor(
            List<LocalNode> nodes,
            Function<LocalNode, SupervisedNode> launcher,
            Consumer<LocalNode> afterFirstStart,
            Scheduler scheduler,
            StartupOutput output) {
        this.nodes = new ArrayList<>(nodes);
        this.launcher = launcher;
        this.afterFirstStart = afterFirstStart;
        this.scheduler = scheduler;
        this.output = output;
    }

    void start() {
        output.starting(nodes.size());
        try {
            nodes.forEach(this::launch);
        } catch (StartupException e) {
            fail(e);
        }
        scheduler.after(SLOW_START, () -> {
            if (phase == Phase.STARTING) {
                nodes.stream().filter(node -> !ready.contains(node)).forEach(output::stillWaiting);
            }
        });
    }

    void stop() {
        if (phase != Phase.STOPPING) {
            output.stopping();
            stopChildren();
        }
    }

    boolean isFinished() {
        return phase == Phase.STOPPING && running.isEmpty();
    }

    /** Throws the reason why the cluster never came up, if there is one. */
    void throwIfFailed() {
        if (failure != null) {
            throw failure;
        }
    }

    private SupervisedNode launch(LocalNode node) {
        SupervisedNode child = launcher.apply(node);
        running.put(node, child);
        child.ready().thenRun(() -> scheduler.after(Duration.ZERO, () -> onReady(node)));
        child.exit().thenAccept(exit -> scheduler.after(SIGNAL_GRACE, () -> onExit(node, child, exit)));
        return child;
    }

    private void onReady(LocalNode node) {
        ready.add(node);
        everReady.add(node);
        if (phase == Phase.RUNNING) {
            output.readyAgain(node);
        } else if (phase == Phase.STARTING) {
            try {
                afterFirstStart.accept(node);
            } catch (StartupException e) {
                fail(e);
            }
        }
        announceIfReady();
    }

    private void announceIfReady() {
        if (phase == Phase.STARTING && ready.containsAll(nodes)) {
            phase = Phase.RUNNING;
            output.ready(running);
        }
    }

    private void onExit(LocalNode node, SupervisedNode child, SupervisedNode.Exit exit) {
        running.remove(node);
        boolean wasReady = ready.remove(node);
        if (phase == Phase.STOPPING) {
            // A node that was still starting may have got the signal before it had installed its handler.
            if (wasReady && exit.status() != 0 && failure == null) {
                output.stoppedBadly(node, exit);
            }
        } else if (exit.status() == ServerCommand.DECOMMISSIONED && nodes.size() > 1) {
            nodes.remove(node);
            output.decommissioned(node);
            announceIfReady();
        } else if (everReady.contains(node)) {
            output.died(node, child.pid(), exit, RESTART_DELAY);
            scheduler.after(RESTART_DELAY, () -> restart(node));
        } else {
            fail(new StartupException(StartupOutput.couldNotStart(node, exit)));
        }
    }

    private void restart(LocalNode node) {
        if (phase == Phase.STOPPING) {
            return;
        }
        try {
            output.restarted(node, launch(node).pid());
        } catch (StartupException e) {
            output.couldNotRestart(e, RESTART_DELAY);
            scheduler.after(RESTART_DELAY, () -> restart(node));
        }
    }

    private void fail(StartupException reason) {
        failure = reason;
        stopChildren();
    }

    private void stopChildren() {
        phase = Phase.STOPPING;
        running.values().forEach(SupervisedNode::stop);
        scheduler.after(SupervisorLink.STOP_LIMIT, () -> running.values().forEach(SupervisedNode::kill));
    }
}
