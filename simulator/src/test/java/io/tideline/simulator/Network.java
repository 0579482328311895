package io.tideline.simulator;

import io.tideline.metadata.liveness.FailureDetector.Answer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Connections between processes, over links that can be cut one way. Like TCP, a connection loses messages only by
 * ending.
 */
final class Network {
    private static final long SILENCE_MILLIS = 3_000;
    private static final long DIAL_MILLIS = 2_000;

    private final World world;
    private final boolean[][] cut = new boolean[6][6];
    private final List<End> ends = new ArrayList<>();

    /** One process's end of a connection. */
    final class End {
        private final NodeProcess process;
        private final SerialExecutor thread;
        private End other;
        private SerialExecutor outgoing;
        private Runnable onClosed = () -> {};
        private boolean closed;
        private long silentMillis;

        private End(NodeProcess process, SerialExecutor thread) {
            this.process = process;
            this.thread = thread;
            ends.add(this);
        }

        End other() {
            return other;
        }

        boolean isOpen() {
            return !closed;
        }

        void onClosed(Runnable listener) {
            onClosed = listener;
        }

        /** Runs a task on the other end's thread, unless that end has closed by then. */
        void send(Runnable arrival) {
            if (!closed) {
                outgoing.execute(() -> other.thread.execute(() -> {
                    if (!other.closed) {
                        arrival.run();
                    }
                }));
            }
        }

        void close() {
            send(other::close);
            if (!closed) {
                closed = true;
                thread.execute(() -> onClosed.run());
            }
        }

        private void join(End far) {
            other = far;
            outgoing = new SerialExecutor(
                    world.clock, () -> world.delayMicros(400), () -> isCut(process.host, far.process.host), () -> {});
        }
    }

    Network(World world) {
        this.world = world;
    }

    void start() {
        world.clock.afterMillis(500, () -> {
            closeSilentEnds(500);
            start();
        });
    }

    void setCut(Host from, Host to, boolean isCut) {
        cut[from.id][to.id] = isCut && from != to;
    }

    boolean connects(Host one, Host other) {
        return !isCut(one, other) && !isCut(other, one);
    }

    /**
     * Dials a host, and calls back on the dialler's thread with the process that answered, or with why none did.
     *
     * @param threadOf which thread of a process the dial concerns
     */
    void dial(
            NodeProcess from,
            Host to,
            Function<NodeProcess, SerialExecutor> threadOf,
            Consumer<NodeProcess> answered,
            Consumer<Answer> failed) {
        SerialExecutor thread = threadOf.apply(from);
        world.clock.afterMicros(world.delayMicros(800), () -> {
            NodeProcess there = to.process;
            if (!connects(from.host, to) || to.poweredOff || to.paused) {
                world.clock.afterMillis(DIAL_MILLIS, () -> thread.execute(() -> failed.accept(Answer.UNCLEAR)));
            } else {
                thread.execute(there == null ? () -> failed.accept(Answer.REFUSED) : () -> answered.accept(there));
            }
        });
    }

    End connect(NodeProcess from, NodeProcess to, Function<NodeProcess, SerialExecutor> threadOf) {
        End near = new End(from, threadOf.apply(from));
        End far = new End(to, threadOf.apply(to));
        near.join(far);
        far.join(near);
        return near;
    }

    /** Ends a process's connections and loses what was on its way. Without power, nobody is told. */
    void reset(NodeProcess process, boolean tellOthers) {
        for (End end : List.copyOf(ends)) {
            if (end.process == process) {
                end.outgoing.stop();
                end.close();
                if (tellOthers && !isCut(process.host, end.other.process.host)) {
                    end.other.thread.execute(end.other::close);
                }
            }
        }
    }

    void wake() {
        ends.forEach(end -> end.outgoing.wake());
    }

    private boolean isCut(Host from, Host to) {
        return cut[from.id][to.id];
    }

    /** What pings and heartbeats do on real connections. */
    private void closeSilentEnds(long elapsedMillis) {
        ends.removeIf(end -> end.closed && end.other.closed);
        for (End end : List.copyOf(ends)) {
            Host far = end.other.process.host;
            boolean silent =
                    end.other.closed || far.paused || far.process != end.other.process || isCut(far, end.process.host);
            end.silentMillis = silent ? end.silentMillis + elapsedMillis : 0;
            if (end.silentMillis > SILENCE_MILLIS) {
                end.thread.execute(end::close);
            }
        }
    }
}
