package io.tideline.harness.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Optional;

/**
 * Free loopback ports for up to nine nodes, laid out as {@code tideline cluster start} does it: client ports count up
 * from a base, and each node's other ports lie 100, 200 and 300 above.
 *
 * <p>They are all below the ephemeral range, so no outgoing connection takes a port while its node is down. The tenth
 * client port stays bound as a claim, which keeps other runs on this machine out of the block.
 */
public final class PortBlock {
    public static final String HOST = "127.0.0.1";

    private static final int MAX_NODES = 9;
    private static final int LISTENERS = 4;
    private static final int LISTENER_STRIDE = 100;
    private static final int FIRST_PORT = 20_000;
    private static final int END_PORT = 32_000;

    /** One node's ports. What the last three serve is up to the node. */
    public record Ports(int client, int peer, int consensus, int monitoring) {}

    private final int base;
    private final ServerSocket claim;

    private PortBlock(int base, ServerSocket claim) {
        this.base = base;
        this.claim = claim;
    }

    static PortBlock reserve() {
        for (int range = FIRST_PORT; range < END_PORT; range += LISTENERS * LISTENER_STRIDE) {
            for (int base = range; base < range + LISTENER_STRIDE; base += MAX_NODES + 1) {
                Optional<ServerSocket> claim = bind(base + MAX_NODES);
                if (claim.isPresent() && isFree(base)) {
                    return new PortBlock(base, claim.get());
                }
                claim.ifPresent(PortBlock::close);
            }
        }
        throw new IllegalStateException("No block of ports is free between " + FIRST_PORT + " and " + END_PORT);
    }

    public static String address(int port) {
        return HOST + ":" + port;
    }

    /** The ports of a node, counting from 1. */
    public Ports of(int nodeId) {
        if (nodeId < 1 || nodeId > MAX_NODES) {
            throw new IllegalArgumentException("A block has ports for nodes 1 to " + MAX_NODES + ", not " + nodeId);
        }
        int client = base + nodeId - 1;
        return new Ports(client, client + LISTENER_STRIDE, client + 2 * LISTENER_STRIDE, client + 3 * LISTENER_STRIDE);
    }

    void release() {
        close(claim);
    }

    private static boolean isFree(int base) {
        for (int listener = 0; listener < LISTENERS; listener++) {
            for (int node = 0; node < MAX_NODES; node++) {
                Optional<ServerSocket> probe = bind(base + listener * LISTENER_STRIDE + node);
                if (probe.isEmpty()) {
                    return false;
                }
                close(probe.get());
            }
        }
        return true;
    }

    private static Optional<ServerSocket> bind(int port) {
        try {
            return Optional.of(new ServerSocket(port, 1, InetAddress.getLoopbackAddress()));
        } catch (IOException inUse) {
            return Optional.empty();
        }
    }

    private static void close(ServerSocket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
