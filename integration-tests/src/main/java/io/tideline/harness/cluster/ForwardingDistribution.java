package io.tideline.harness.cluster;

import io.tideline.harness.process.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Another system as it is, but for what a subclass overrides. */
public abstract class ForwardingDistribution implements Distribution {
    protected final Distribution delegate;

    protected ForwardingDistribution(Distribution delegate) {
        this.delegate = delegate;
    }

    @Override
    public Map<String, String> settings(NodeLayout node, List<NodeLayout> cluster) {
        return delegate.settings(node, cluster);
    }

    @Override
    public void prepare(List<Path> nodeFiles, Workspace workspace) {
        delegate.prepare(nodeFiles, workspace);
    }

    @Override
    public List<String> command(NodeLayout node, Path nodeFile, Workspace workspace) {
        return delegate.command(node, nodeFile, workspace);
    }

    @Override
    public int controllerId(ClusterNode node) {
        return delegate.controllerId(node);
    }

    @Override
    public long isrShrinks(ClusterNode node) {
        return delegate.isrShrinks(node);
    }
}
