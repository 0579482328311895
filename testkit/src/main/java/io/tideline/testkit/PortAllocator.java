package io.tideline.testkit;

import io.netty.util.NetUtil;
import io.tideline.protocol.Endpoint;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * One cluster's loopback ports. They lie below the ephemeral range, so no outgoing connection takes a port while its node
 * is down. They come in blocks whose first port stays bound as a claim, which keeps other clusters on the machine out.
 */
final class PortAllocator implements AutoCloseable {
    static final String HOST = "127.0.0.1";

    private static final int FIRST_PORT = 10_000;
    private static final int BLOCKS = 250;
    private static final int PORTS_PER_BLOCK = 40;

    private final List<ServerSocket> claims = new ArrayList<>();
    private int next;
    private int endExclusive;

    synchronized Endpoint take() {
        while (true) {
            if (next == endExclusive) {
                claimBlock();
            }
            int port = next++;
            Optional<ServerSocket> probe = bind(port);
            if (probe.isPresent()) {
                release(probe.get());
                return new Endpoint(HOST, port);
            }
        }
    }

    @Override
    public synchronized void close() {
        claims.forEach(PortAllocator::release);
        claims.clear();
    }

    private void claimBlock() {
        // From a random block, so that a client left over from the last test is unlikely to find the next cluster.
        int first = ThreadLocalRandom.current().nextInt(BLOCKS);
        for (int i = 0; i < BLOCKS; i++) {
            int base = FIRST_PORT + (first + i) % BLOCKS * PORTS_PER_BLOCK;
            Optional<ServerSocket> claim = bind(base);
            if (claim.isPresent()) {
                claims.add(claim.get());
                next = base + 1;
                endExclusive = base + PORTS_PER_BLOCK;
                return;
            }
        }
        throw new IllegalStateException("No ports are free on %s from %s to %s: close some clusters."
                .formatted(HOST, FIRST_PORT, FIRST_PORT + BLOCKS * PORTS_PER_BLOCK - 1));
    }

    private static Optional<ServerSocket> bind(int port) {
        try {
            return Optional.of(new ServerSocket(port, 1, NetUtil.LOCALHOST4));
        } catch (IOException inUse) {
            return Optional.empty();
        }
    }

    private static void release(ServerSocket socket) {
        try {
            socket.close();
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }
}
