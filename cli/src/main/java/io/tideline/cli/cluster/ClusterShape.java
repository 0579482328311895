package io.tideline.cli.cluster;

import static java.util.Objects.requireNonNullElse;

import io.tideline.broker.startup.StartupException;
import java.nio.file.Path;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The size and ports of a local cluster. Nodes are numbered from 1, and the first {@code voters} of them vote. */
record ClusterShape(int nodes, int voters, int firstPort) {
    static final int DEFAULT_NODES = 3;
    static final int DEFAULT_PORT = 9092;

    private static final int PEER_PORT_OFFSET = 100;
    private static final int HIGHEST_PORT_OFFSET = 300;

    /** With one more node, its client port would be the first node's peer port. */
    static final int MAX_NODES = PEER_PORT_OFFSET;

    private static final Pattern PLACEMENT = Pattern.compile(
            "TIDELINE_CFG_((NODE|BROKER)_ID|LOG_DIRS?|CONTROLLER_QUORUM_VOTERS|(ADVERTISED_)?(LISTENERS|(PEER|RAFT|HTTP)_LISTENER))");

    /** What the command line asked for. Null leaves it as it was, or at the default. */
    record Request(@Nullable Integer nodes, @Nullable Integer firstPort) {}

    static ClusterShape create(Request requested) {
        int nodes = requireNonNullElse(requested.nodes(), DEFAULT_NODES);
        // A quorum of two voters would stop when either did, which is worse than one.
        return new ClusterShape(nodes, nodes >= 3 ? 3 : 1, requireNonNullElse(requested.firstPort(), DEFAULT_PORT));
    }

    /** Every node inherits the environment, which suits tuning but not ids, folders and addresses. */
    static void requireNoPlacementIn(Set<String> variables) {
        variables.stream()
                .filter(PLACEMENT.asMatchPredicate())
                .sorted()
                .findFirst()
                .ifPresent(variable -> {
                    throw new StartupException(
                            "%s is set, but 'cluster start' gives each node its own id, folder and addresses: unset it."
                                    .formatted(variable));
                });
    }

    static int highestFirstPort(int nodes) {
        return 65_535 - HIGHEST_PORT_OFFSET - (nodes - 1);
    }

    /**
     * Nodes can be added, but not moved or removed: the voters' addresses are in the metadata log, and any node may
     * hold replicas.
     */
    ClusterShape resume(Request requested, Path folder) {
        int requestedPort = requireNonNullElse(requested.firstPort(), firstPort);
        int requestedNodes = requireNonNullElse(requested.nodes(), nodes);
        if (requestedPort != firstPort) {
            throw new StartupException(
                    "The cluster in %s is on port %d and cannot move to %d: leave out --port, or use another --data-dir."
                            .formatted(folder, firstPort, requestedPort));
        }
        if (requestedNodes < nodes) {
            throw new StartupException(
                    "The cluster in %s has %d nodes and cannot shrink to %d: leave out --nodes, or use another --data-dir."
                            .formatted(folder, nodes, requestedNodes));
        }
        return new ClusterShape(requestedNodes, voters, firstPort);
    }

    /** The initial content of a node's file. Its other listeners follow from the client port by default. */
    String nodeFile(int id, Path dataFolder) {
        String voterList = IntStream.rangeClosed(1, voters)
                .mapToObj(voter -> voter + "@127.0.0.1:" + (clientPort(voter) + PEER_PORT_OFFSET))
                .collect(Collectors.joining(","));
        return """
                # Written by 'tideline cluster start'. Settings that you add are kept, and apply when the node next starts.
                node.id=%s
                log.dirs=%s
                listeners=PLAINTEXT://127.0.0.1:%s
                controller.quorum.voters=%s
                """.formatted(id, dataFolder, clientPort(id), voterList);
    }

    private int clientPort(int id) {
        return firstPort + id - 1;
    }
}
