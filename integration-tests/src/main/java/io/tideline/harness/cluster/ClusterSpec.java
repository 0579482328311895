package io.tideline.harness.cluster;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The shape of a cluster. Node ids count from 1, and the lowest are the voters.
 *
 * @param settings added to every node's file
 * @param racks those of the first nodes, in order of id
 * @param onLoopDisks whether each node gets a file system of its own, as {@link Cluster#cutPower()} needs
 * @param inNamespaces whether each gets a network namespace of its own, so that links can be cut
 */
public record ClusterSpec(
        int nodes,
        int voters,
        Map<String, String> settings,
        List<String> racks,
        boolean onLoopDisks,
        boolean inNamespaces) {
    public ClusterSpec {
        settings = Map.copyOf(settings);
        racks = List.copyOf(racks);
    }

    /** A cluster in which every node votes. */
    public static ClusterSpec ofNodes(int nodes) {
        return new ClusterSpec(nodes, nodes, Map.of(), List.of(), false, false);
    }

    /** The number of voters stays. */
    public ClusterSpec withNodes(int count) {
        return new ClusterSpec(count, voters, settings, racks, onLoopDisks, inNamespaces);
    }

    public ClusterSpec withVoters(int count) {
        return new ClusterSpec(nodes, count, settings, racks, onLoopDisks, inNamespaces);
    }

    public ClusterSpec with(String key, Object value) {
        Map<String, String> extended = new HashMap<>(settings);
        extended.put(key, value.toString());
        return new ClusterSpec(nodes, voters, extended, racks, onLoopDisks, inNamespaces);
    }

    public ClusterSpec withRacks(String... names) {
        return new ClusterSpec(nodes, voters, settings, List.of(names), onLoopDisks, inNamespaces);
    }

    public Map<String, String> settingsOf(int node) {
        return node > racks.size() ? settings : with("broker.rack", racks.get(node - 1)).settings;
    }

    public ClusterSpec withLoopDisks() {
        return new ClusterSpec(nodes, voters, settings, racks, true, inNamespaces);
    }

    /** For Tideline only. */
    public ClusterSpec withNamespaces() {
        return new ClusterSpec(nodes, voters, settings, racks, onLoopDisks, true);
    }
}
