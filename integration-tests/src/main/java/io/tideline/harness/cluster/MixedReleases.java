package io.tideline.harness.cluster;

import io.tideline.harness.process.Workspace;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Tideline, with every node on the {@link PreviousRelease} until it is pointed at the checkout. */
public final class MixedReleases implements Distribution {
    private final TidelineDistribution previous = new TidelineDistribution(PreviousRelease.launcher(), "");
    private final TidelineDistribution current = new TidelineDistribution();
    private final Function<NodeLayout, Map<String, String>> moreSettings;
    private final List<String> newVariables;
    private final Set<Integer> upgraded = new HashSet<>();

    /** {@code newVariables}, as NAME=VALUE, are for the new release alone, since both read the same file. */
    public MixedReleases(Function<NodeLayout, Map<String, String>> moreSettings, List<String> newVariables) {
        this.moreSettings = moreSettings;
        this.newVariables = newVariables;
    }

    /** For a node that has yet to be started. */
    public void startUpgraded(int nodeId) {
        upgraded.add(nodeId);
    }

    /** From the node's next start on. */
    public void setUpgraded(ClusterNode node, boolean isUpgraded) {
        if (isUpgraded) {
            upgraded.add(node.id());
        } else {
            upgraded.remove(node.id());
        }
    }

    public boolean isUpgraded(ClusterNode node) {
        return upgraded.contains(node.id());
    }

    @Override
    public Map<String, String> settings(NodeLayout node, List<NodeLayout> cluster) {
        Map<String, String> settings = new HashMap<>(previous.settings(node, cluster));
        settings.putAll(moreSettings.apply(node));
        return settings;
    }

    @Override
    public void prepare(List<Path> nodeFiles, Workspace workspace) {
        PreviousRelease.build(workspace);
        current.prepare(nodeFiles, workspace);
    }

    @Override
    public List<String> command(NodeLayout node, Path nodeFile, Workspace workspace) {
        return upgraded.contains(node.id())
                ? Stream.of(List.of("env"), newVariables, current.command(node, nodeFile, workspace))
                        .flatMap(List::stream)
                        .toList()
                : previous.command(node, nodeFile, workspace);
    }

    @Override
    public int controllerId(ClusterNode node) {
        return current.controllerId(node);
    }

    @Override
    public long isrShrinks(ClusterNode node) {
        return current.isrShrinks(node);
    }
}
