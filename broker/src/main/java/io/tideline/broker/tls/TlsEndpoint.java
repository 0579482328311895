package io.tideline.broker.tls;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.tideline.broker.startup.StartupException;
import io.tideline.certificates.PemException;
import io.tideline.certificates.TlsFiles;
import io.tideline.metadata.quorum.QuorumTls;
import io.tideline.protocol.connection.UnderscoredHost;
import java.security.cert.CertPathBuilderException;
import java.time.Instant;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/**
 * One end of TLS, from files that it reloads when they change. A change applies to new connections. Files are read and
 * certificates checked on threads of its own, never on an event loop. Safe for any thread.
 */
public final class TlsEndpoint implements AutoCloseable {
    private static final long CHECK_INTERVAL_MILLIS = 1000;
    private static final int HANDSHAKE_THREADS = 2;
    private static final int MAX_WAITING_HANDSHAKES = 4096;

    private final TlsReloader reloader;
    private final ScheduledExecutorService watcher =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("tideline-tls-files", true));
    private final ThreadPoolExecutor handshakes = new ThreadPoolExecutor(
            HANDSHAKE_THREADS,
            HANDSHAKE_THREADS,
            30,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MAX_WAITING_HANDSHAKES),
            new DefaultThreadFactory("tideline-tls-handshakes", true),
            new ThreadPoolExecutor.CallerRunsPolicy());

    private TlsEndpoint(TlsReloader reloader) {
        this.reloader = reloader;
        handshakes.allowCoreThreadTimeOut(true);
        watcher.scheduleWithFixedDelay(
                this::checkForChanges, CHECK_INTERVAL_MILLIS, CHECK_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
    }

    /**
     * For a listener of clients.
     *
     * @throws StartupException naming the file that cannot be used, and why
     */
    public static TlsEndpoint open(TlsFiles files) {
        return load(files, /* betweenNodes= */ false);
    }

    /** Like {@link #open}, where both ends must show a node's certificate. */
    public static TlsEndpoint openBetweenNodes(TlsFiles files) {
        requireNonNull(files.authorities(), "nodes need authorities");
        return load(files, /* betweenNodes= */ true);
    }

    private static TlsEndpoint load(TlsFiles files, boolean betweenNodes) {
        try {
            return new TlsEndpoint(new TlsReloader(files, betweenNodes, Instant.now()));
        } catch (PemException unusable) {
            throw new StartupException(requireNonNull(unusable.getMessage()), unusable);
        }
    }

    /** The root cause of a failed handshake. It may quote the other end, so escape it. */
    public static String why(Throwable failure) {
        if (failure instanceof CertPathBuilderException) {
            return "the certificate is not from a trusted authority";
        }
        if (failure.getCause() != null) {
            return why(failure.getCause());
        }
        return failure.getMessage() == null ? failure.getClass().getSimpleName() : failure.getMessage();
    }

    /** A certificate can be asked for only if the files name authorities. The handshake has ten seconds. */
    public SslHandler newServerHandler(ByteBufAllocator allocator, ClientAuth clientAuth) {
        return requireNonNull(material().servers().get(clientAuth), "these files do not allow that client auth")
                .newHandler(allocator, handshakes);
    }

    /** Between nodes only. The other's certificate must name {@code host}. */
    public SslHandler newDialerHandler(ByteBufAllocator allocator, String host, int port) {
        SslHandler handler =
                requireNonNull(material().dialer(), "only nodes dial").newHandler(allocator, host, port, handshakes);
        UnderscoredHost.turnOffJdksCheck(handler.engine());
        return handler;
    }

    /** Between nodes only. The same files and rules for Ratis, which has a Netty of its own. */
    public QuorumTls forQuorum() {
        return new QuorumTls(
                new CurrentKeys(() -> material().identity()),
                new CurrentTrust(() -> material().trust()));
    }

    @Override
    public void close() {
        watcher.shutdown();
        handshakes.shutdown();
    }

    TlsMaterial material() {
        return reloader.material();
    }

    void checkForChanges() {
        try {
            reloader.checkForChanges(Instant.now());
        } catch (RuntimeException unexpected) {
            // Otherwise the executor would silently cancel the periodic check.
            LoggerFactory.getLogger(TlsEndpoint.class).error("Cannot reload the files for TLS", unexpected);
        }
    }
}
