package io.tideline.simulator;

import io.netty.util.concurrent.EventExecutor;
import io.tideline.broker.listener.Exchange;
import io.tideline.metadata.access.Caller;
import io.tideline.protocol.wire.Message;
import java.util.function.Consumer;

/**
 * One client request at a node, in place of its connection. The response may be late or lost. In turbulent times the
 * node is now and then short of memory for a Fetch. Record buffers are released when a listener would release them, so
 * a handler that uses one afterwards fails the run.
 */
final class SimulatedExchange<R extends Message> implements Exchange<R> {
    static final Caller CALLER = new Caller(Caller.ANONYMOUS, "127.0.0.1", "simulated");

    private final World world;
    private final Message request;
    private final int version;
    private final Consumer<R> client;
    private boolean requestIsReleased;
    private boolean isAnswered;

    SimulatedExchange(World world, Message request, int version, Consumer<R> client) {
        this.world = world;
        this.request = request;
        this.version = version;
        this.client = client;
    }

    @Override
    public short version() {
        return (short) version;
    }

    @Override
    public String clientId() {
        return "simulated";
    }

    @Override
    public Caller caller() {
        return CALLER;
    }

    @Override
    public EventExecutor eventLoop() {
        throw new AssertionError("A handler has left the simulated threads");
    }

    @Override
    public void respond(R response) {
        if (answer()) {
            world.reply(() -> {
                client.accept(response);
                response.releaseRecords();
            });
        }
    }

    @Override
    public int reserve(int gatheredBytes, int wantedBytes) {
        return world.turbulent && world.chance(10) ? world.random.nextInt(1 + Math.min(wantedBytes, 500)) : wantedBytes;
    }

    @Override
    public boolean reserveBatch(int batchBytes, Runnable whenReserved) {
        boolean waits = world.turbulent && world.chance(20);
        if (waits) {
            world.clock.afterMillis(world.random.nextInt(200), whenReserved);
        }
        return !waits;
    }

    @Override
    public void respondNothing() {
        throw new AssertionError("Every simulated request asks for a response");
    }

    /** To the client this is a lost response. */
    @Override
    public void closeConnection(String reason) {
        answer();
    }

    @Override
    public void fail(Throwable cause) {
        throw new AssertionError("A handler failed", cause);
    }

    @Override
    public void doneWithRequest() {
        if (!requestIsReleased) {
            requestIsReleased = true;
            request.releaseRecords();
        }
    }

    @Override
    public void onInterrupt(Runnable stopWaiting) {
        if (world.turbulent && world.chance(5)) {
            world.clock.afterMillis(world.random.nextInt(200), () -> {
                if (!isAnswered) {
                    stopWaiting.run();
                }
            });
        }
    }

    /** Returns whether this is the first answer, which is the one that counts. */
    private boolean answer() {
        boolean isFirst = !isAnswered;
        isAnswered = true;
        doneWithRequest();
        return isFirst;
    }
}
