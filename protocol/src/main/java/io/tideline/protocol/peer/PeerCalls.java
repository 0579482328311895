package io.tideline.protocol.peer;

import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.wire.MalformedException;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Makes and serves a node's {@link PeerApi} calls. Owned by the shard's loop. */
public final class PeerCalls {
    /** Carries a request to another node's {@link #receive}, and calls back as {@link #ask} does. */
    public interface Transport {
        void send(int node, ByteBuffer frame, long timeoutMillis, Consumer<Optional<ByteBuffer>> then);
    }

    /** May throw {@link MalformedException}, which closes the connection. */
    public interface Handler {
        void handle(ByteBuffer body, Consumer<ByteBuffer> answer);
    }

    private final int nodeId;
    private final Executor loop;
    private final Supplier<ClusterVersion> clusterVersion;
    private final Transport transport;
    private final Map<PeerApi, Handler> handlers = new EnumMap<>(PeerApi.class);

    public PeerCalls(int nodeId, Executor loop, Supplier<ClusterVersion> clusterVersion, Transport transport) {
        this.nodeId = nodeId;
        this.loop = loop;
        this.clusterVersion = clusterVersion;
        this.transport = transport;
    }

    public void serve(PeerApi api, Handler handler) {
        handlers.put(api, handler);
    }

    /** Whether the cluster's version has a call. */
    public boolean mayAsk(PeerApi api) {
        return clusterVersion.get().isAtLeast(api.since());
    }

    /**
     * Calls any node, including this one. It calls back exactly once, and never synchronously. The result is empty if
     * no answer came, in which case the request may still take effect.
     */
    public void ask(int node, PeerApi api, ByteBuffer body, long timeoutMillis, Consumer<Optional<ByteBuffer>> then) {
        clusterVersion.get().checkWritable(api, api.since());
        ByteBuffer frame = api.frame(body);
        if (node == nodeId) {
            loop.execute(() -> receive(frame, answer -> then.accept(Optional.of(answer))));
        } else {
            transport.send(node, frame, timeoutMillis, then);
        }
    }

    /** A node that is starting may have no handler yet, and then the call times out. */
    public void receive(ByteBuffer frame, Consumer<ByteBuffer> answer) {
        if (!frame.hasRemaining()) {
            throw new MalformedException("a call from another node has no subject");
        }
        handlers.forEach((api, handler) -> {
            if (api.matches(frame)) {
                handler.handle(frame.slice(frame.position() + 1, frame.remaining() - 1), answer);
            }
        });
    }
}
