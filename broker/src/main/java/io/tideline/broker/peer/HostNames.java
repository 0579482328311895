package io.tideline.broker.peer;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * Looks other nodes' names up anew for every connection, and never on an event loop. While the name server is slow or
 * down, the address that a name last had stands in, so that failover does not depend on it. Safe for any thread.
 */
final class HostNames {
    private static final long TIMEOUT_MILLIS = 200;

    interface Lookup {
        InetAddress addressOf(String host) throws UnknownHostException;
    }

    private final Executor threads;
    private final Lookup lookup;
    private final Map<String, InetAddress> lastKnown = new ConcurrentHashMap<>();

    /** One for each name, so that a name that hangs holds one thread at most. */
    private final Map<String, CompletableFuture<InetAddress>> latest = new ConcurrentHashMap<>();

    HostNames(Executor threads, Lookup lookup) {
        this.threads = threads;
        this.lookup = lookup;
    }

    CompletableFuture<InetAddress> resolve(String host) {
        InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
        if (literal != null) {
            return CompletableFuture.completedFuture(literal);
        }
        InetAddress known = lastKnown.get(host);
        CompletableFuture<InetAddress> fresh = latest.compute(
                host,
                (same, earlier) -> earlier == null || earlier.isDone()
                        ? CompletableFuture.completedFuture(host).thenApplyAsync(this::lookUp, threads)
                        : earlier);
        return known == null
                ? fresh
                : fresh.exceptionally(failure -> known).completeOnTimeout(known, TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
    }

    private InetAddress lookUp(String host) {
        try {
            InetAddress found = lookup.addressOf(host);
            lastKnown.put(host, found);
            return found;
        } catch (UnknownHostException unknown) {
            throw new CompletionException(unknown);
        }
    }
}
