package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import java.util.List;

/** Keeps a partition's replicas in as many racks as can be. Nodes that name none count as one rack. */
final class Racks {
    private Racks() {}

    static String of(ClusterImage image, int node) {
        return image.node(node).map(NodeInfo::rack).orElse("");
    }

    /** How many of the replicas are in a node's rack. */
    static long sharing(ClusterImage image, List<Integer> replicas, int node) {
        String rack = of(image, node);
        return replicas.stream()
                .filter(replica -> of(image, replica).equals(rack))
                .count();
    }

    /** Whether moving one replica leaves no more in its new rack than there were in its old. */
    static boolean staySpread(ClusterImage image, List<Integer> replicas, int from, int to) {
        return of(image, from).equals(of(image, to)) || sharing(image, replicas, to) < sharing(image, replicas, from);
    }
}
