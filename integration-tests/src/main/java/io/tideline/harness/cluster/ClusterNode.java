package io.tideline.harness.cluster;

import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.wire.WireConnection;
import java.util.Optional;
import org.apache.kafka.common.protocol.ApiMessage;

/** One node of a {@link Cluster}, through all its restarts. */
public final class ClusterNode {
    private enum State {
        RUNNING,
        FROZEN,
        DOWN
    }

    private final NodeLayout layout;
    private final Runner runner;
    private State state = State.RUNNING;

    /** For a node that has been started. */
    public ClusterNode(NodeLayout layout, Runner runner) {
        this.layout = layout;
        this.runner = runner;
    }

    public int id() {
        return layout.id();
    }

    public NodeLayout layout() {
        return layout;
    }

    public String address() {
        return layout.address(layout.ports().client());
    }

    /** The current process, or the last one if the node is down. */
    public ChildProcess process() {
        if (runner instanceof ProcessRunner real) {
            return real.process();
        }
        throw new IllegalStateException(this + " has no process of its own");
    }

    public WireConnection connect() {
        return new WireConnection(layout.host(), layout.ports().client());
    }

    /** Makes one request on a connection of its own. */
    public <R extends ApiMessage> R call(ApiMessage request, int version, Class<R> responseType) {
        try (WireConnection connection = connect()) {
            return connection.call(request, version, responseType);
        }
    }

    /** SIGTERM. */
    public void stop() {
        requireNoCrash();
        runner.stop();
        state = State.DOWN;
    }

    /** SIGKILL. */
    public void kill() {
        requireNoCrash();
        runner.kill();
        state = State.DOWN;
    }

    /** Starts a node that is down and is expected to refuse, and returns the process once it has ended. */
    public ChildProcess startInVain() {
        runner.start();
        process().awaitExit();
        return process();
    }

    /** SIGSTOP: the node's connections stay open and fall silent. */
    public void freeze() {
        runner.freeze();
        state = State.FROZEN;
    }

    /** Thaws the node or starts it again, as need be, without waiting for it to serve. */
    public void revive() {
        if (state == State.FROZEN) {
            runner.thaw();
        } else if (state == State.DOWN) {
            runner.start();
        }
        state = State.RUNNING;
    }

    boolean isRunning() {
        return state == State.RUNNING;
    }

    /** Throws if the process has ended without being told to, and counts the node as down from then on. */
    void requireNoCrash() {
        Optional<String> lastWords = state == State.DOWN ? Optional.empty() : runner.lastWords();
        if (lastWords.isPresent()) {
            state = State.DOWN;
            throw new IllegalStateException(this + " exited by itself. " + lastWords.get());
        }
    }

    @Override
    public String toString() {
        return "node " + id();
    }
}
