package io.tideline.testkit;

import io.tideline.broker.Node;
import io.tideline.broker.config.Listener;
import io.tideline.broker.config.NodeConfig;
import io.tideline.protocol.Endpoint;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One node's place in the cluster: the settings and the drive that stay while its runs come and go. */
final class TestHost {
    private final NodeConfig config;
    private final Drive drive;
    private final Network network;
    private volatile @Nullable NodeRun latest;

    TestHost(NodeConfig config, Network network) {
        this.config = config;
        this.drive = new Drive(config.dataFolder());
        this.network = network;
    }

    int id() {
        return config.nodeId();
    }

    NodeConfig config() {
        return config;
    }

    /** Where the kit itself calls the node. */
    Endpoint directAddress() {
        return config.listeners().stream()
                .filter(listener -> listener.name().equals(ClusterSecurity.KIT_LISTENER))
                .map(Listener::bound)
                .findAny()
                .orElseGet(config::clientListener);
    }

    Drive drive() {
        return drive;
    }

    Optional<NodeRun> latest() {
        return Optional.ofNullable(latest);
    }

    Optional<NodeRun> running() {
        return latest().filter(NodeRun::isRunning);
    }

    Optional<Node> ready() {
        return latest().filter(NodeRun::isReady).map(NodeRun::node);
    }

    NodeRun requireRunning(String toDo) {
        latest().ifPresent(NodeRun::reportCrash);
        return running()
                .orElseThrow(() -> new IllegalStateException(
                        "Cannot %s node %s, which is not running: restart it first.".formatted(toDo, id())));
    }

    void requireAbleToStop() {
        if (running().filter(NodeRun::isStuck).isPresent()) {
            throw new IllegalStateException(
                    "Node %s cannot stop cleanly while it is paused or its disk hangs: heal it first, or kill it."
                            .formatted(id()));
        }
    }

    void start() {
        latest = new NodeRun(config.reread(), drive, network);
    }

    void stop() {
        latest().ifPresent(run -> {
            run.stop();
            run.reportCrash();
        });
    }

    void kill() {
        latest().ifPresent(NodeRun::kill);
    }

    @Override
    public String toString() {
        String state = running()
                .map(run -> run.isPaused() ? "paused" : run.isReady() ? "running" : "not registered")
                .orElse("down");
        return "node " + id() + " is " + state;
    }
}
