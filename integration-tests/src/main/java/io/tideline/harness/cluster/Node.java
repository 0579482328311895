package io.tideline.harness.cluster;

import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.Workspace;
import io.tideline.harness.wire.Connection;
import java.util.List;
import org.apache.kafka.common.protocol.ApiMessage;

/** One node of a {@link Cluster}, through all the processes that it becomes as it is restarted. */
public final class Node {
    private enum State {
        RUNNING,
        FROZEN,
        DOWN
    }

    private final NodeLayout layout;
    private final List<String> command;
    private final Workspace workspace;
    private ChildProcess process;
    private State state = State.RUNNING;

    /** Starts the node's first process. */
    Node(NodeLayout layout, List<String> command, Workspace workspace) {
        this.layout = layout;
        this.command = command;
        this.workspace = workspace;
        this.process = workspace.start("node-" + layout.id(), command);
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
        return process;
    }

    public Connection connect() {
        return new Connection(layout.host(), layout.ports().client());
    }

    /** Makes one request on a connection of its own. */
    public <R extends ApiMessage> R call(ApiMessage request, int version, Class<R> responseType) {
        try (Connection connection = connect()) {
            return connection.call(request, version, responseType);
        }
    }

    /** SIGTERM. */
    public void stop() {
        requireNoCrash();
        process.terminate();
        state = State.DOWN;
    }

    /** SIGKILL. */
    public void kill() {
        requireNoCrash();
        process.kill();
        state = State.DOWN;
    }

    /** SIGSTOP: the node's connections stay open and fall silent. */
    public void freeze() {
        process.freeze();
        state = State.FROZEN;
    }

    /** Thaws the node or starts it again, as need be, without waiting for it to serve. */
    public void revive() {
        if (state == State.FROZEN) {
            process.thaw();
        } else if (state == State.DOWN) {
            process = workspace.start("node-" + id(), command);
        }
        state = State.RUNNING;
    }

    boolean isRunning() {
        return state == State.RUNNING;
    }

    /** Throws if the process has ended without being told to, and counts the node as down from then on. */
    void requireNoCrash() {
        if (state != State.DOWN && !process.isAlive()) {
            state = State.DOWN;
            throw new IllegalStateException(this + " exited by itself. " + process.lastWords());
        }
    }

    @Override
    public String toString() {
        return "node " + id();
    }
}
