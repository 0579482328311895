package io.tideline.testkit;

import io.tideline.broker.Node;
import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.machine.Machine;
import io.tideline.broker.startup.DecommissionedException;
import io.tideline.console.Console;
import io.tideline.log.disk.Disk;
import io.tideline.protocol.Endpoint;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One run of a node, from its start to its end: what a process is elsewhere. Safe for any thread. */
final class NodeRun {
    private final ThreadGate hang = new ThreadGate();
    private final ThreadGate pause = new ThreadGate();
    private final int id;
    private final Network network;
    private final Mount mount;
    private final Node node;
    private final CompletableFuture<Void> over;
    private final AtomicReference<@Nullable Throwable> unreportedCrash = new AtomicReference<>();
    private volatile boolean killed;
    private volatile boolean ended;

    /** Returns once the node has bound its ports and recovered its logs. */
    NodeRun(NodeConfig config, Drive drive, Network network) {
        this.id = config.nodeId();
        this.network = network;
        this.mount = new Mount(drive, this::awaitDevice);
        network.setUp(id, true);
        try {
            this.node = Node.start(config, new KitMachine(), Console::new);
        } catch (RuntimeException cause) {
            network.setUp(id, false);
            throw new IllegalStateException("Node %s cannot start: %s".formatted(id, cause.getMessage()), cause);
        }
        this.over = node.stopped().handle((nothing, failure) -> {
            network.setUp(id, false);
            ended = true;
            if (!killed && !isDecommissioning(failure)) {
                unreportedCrash.set(failure);
            }
            return null;
        });
    }

    Node node() {
        return node;
    }

    boolean isRunning() {
        return !killed && !ended;
    }

    boolean isReady() {
        return isRunning() && node.ready().isDone() && !node.ready().isCompletedExceptionally();
    }

    boolean isPaused() {
        return pause.isShut();
    }

    boolean isStuck() {
        return pause.isShut() || hang.isShut();
    }

    /** Throws, once, if the node has stopped without being told to. */
    void reportCrash() {
        if (ended) {
            over.join();
        }
        Throwable cause = unreportedCrash.getAndSet(null);
        if (cause != null) {
            throw new IllegalStateException("Node %s has stopped by itself: %s".formatted(id, cause), cause);
        }
    }

    void hangDisk() {
        hang.shut();
    }

    void pause() {
        if (!pause.isShut()) {
            network.change(faults -> faults.freeze(id));
            pause.shut();
            node.loops().forEach(loop -> loop.execute(pause::pass));
        }
    }

    void resume() {
        if (pause.isShut()) {
            pause.open();
            network.change(faults -> faults.thaw(id));
        }
    }

    void unstick() {
        hang.open();
        resume();
    }

    void stop() {
        node.handOver();
        network.setUp(id, false);
        node.close();
        over.join();
    }

    /** The first half of a kill, which takes no time, so that several nodes can die at one instant. */
    void beginKill() {
        killed = true;
        mount.detach();
    }

    void kill() {
        beginKill();
        network.setUp(id, false);
        hang.open();
        pause.open();
        node.kill();
        over.join();
        // Only now, so that a paused node sends nothing between being resumed and being killed.
        network.change(faults -> faults.thaw(id));
    }

    /** A node that has been decommissioned is refused when it next registers, which is how it is meant to end. */
    private static boolean isDecommissioning(@Nullable Throwable failure) {
        return failure instanceof DecommissionedException;
    }

    private void awaitDevice() {
        hang.pass();
        pause.pass();
    }

    private final class KitMachine implements Machine {
        @Override
        public Endpoint route(Endpoint listener) {
            return network.route(id, listener);
        }

        @Override
        public void beforeSync() {
            awaitDevice();
        }

        @Override
        public Disk disk(Disk real) {
            return mount;
        }
    }
}
