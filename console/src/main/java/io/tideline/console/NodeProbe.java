package io.tideline.console;

import io.tideline.broker.query.PeerQueries;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * Finds the nodes that are live in the metadata but do not answer. Without a majority of voters, no controller can
 * fence them. Safe for any thread.
 */
final class NodeProbe {
    /** Pages that are requested within this time of each other share one round of pings. */
    private static final long FRESH_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final PeerQueries queries;
    private Map<Integer, CompletableFuture<Boolean>> round = Map.of();
    private long startedNanos;

    NodeProbe(PeerQueries queries) {
        this.queries = queries;
    }

    Set<Integer> silentIn(ClusterImage image) {
        return roundFor(image).entrySet().stream()
                .filter(ping -> image.isLive(ping.getKey()) && !ping.getValue().join())
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    private synchronized Map<Integer, CompletableFuture<Boolean>> roundFor(ClusterImage image) {
        if (round.isEmpty() || System.nanoTime() - startedNanos > FRESH_NANOS) {
            startedNanos = System.nanoTime();
            round = image.nodes().stream()
                    .filter(node -> !node.fenced())
                    .collect(Collectors.toMap(NodeInfo::id, node -> queries.ping(node.id())));
        }
        return round;
    }
}
