package io.tideline.broker.peer;

import io.tideline.broker.config.HeapBudgets;
import io.tideline.broker.folder.FolderState;
import io.tideline.broker.tls.TlsEndpoint;
import io.tideline.metadata.quorum.QuorumEnvironment;
import io.tideline.metadata.upgrade.RunningRelease;
import io.tideline.protocol.Endpoint;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** This process's end of its connections with other nodes: its identity, its TLS and its routes. Safe for any thread. */
public final class LocalPeer {
    private final PeerIdentity identity;
    private final @Nullable TlsEndpoint tls;
    private final PeerTransport transport;
    private final QuorumEnvironment environment;

    /** {@code tls} is null where nodes talk in the clear. */
    public LocalPeer(int nodeId, FolderState folder, @Nullable TlsEndpoint tls, QuorumEnvironment environment) {
        long startedNanos = System.nanoTime();
        this.identity = new PeerIdentity(
                nodeId,
                folder,
                () -> new RunningRelease(Releases.OWN, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startedNanos)),
                HeapBudgets.ofThisProcess().capacity());
        this.tls = tls;
        this.transport = new PeerTransport(tls);
        this.environment = environment;
    }

    public PeerIdentity identity() {
        return identity;
    }

    public Optional<TlsEndpoint> tls() {
        return Optional.ofNullable(tls);
    }

    PeerTransport transport() {
        return transport;
    }

    Endpoint route(Endpoint listener) {
        return environment.route(listener);
    }
}
