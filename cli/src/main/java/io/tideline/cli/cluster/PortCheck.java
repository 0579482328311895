package io.tideline.cli.cluster;

import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.startup.StartupException;
import io.tideline.protocol.Endpoint;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;

/** Detects a port in use before the cluster is bootstrapped, after which the ports could not be changed. */
final class PortCheck {
    private PortCheck() {}

    static void requireFree(LocalNode node) {
        NodeConfig config = node.config();
        requireFree(node, "client", config.clientListener());
        requireFree(node, "peer", config.peerListener());
        if (node.isVoter()) {
            requireFree(node, "Raft", config.raftListener());
        }
        requireFree(node, "HTTP", config.httpListener());
    }

    private static void requireFree(LocalNode node, String listener, Endpoint endpoint) {
        try (ServerSocket probe = new ServerSocket()) {
            probe.setReuseAddress(true);
            probe.bind(new InetSocketAddress(endpoint.host(), endpoint.port()));
        } catch (IOException e) {
            throw new StartupException(
                    "Node %d cannot listen on %s, its %s port (%s): free the port, or start a new cluster with another --port."
                            .formatted(node.id(), endpoint, listener, e.getMessage()),
                    e);
        }
    }
}
