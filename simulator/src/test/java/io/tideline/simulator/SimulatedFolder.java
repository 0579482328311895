package io.tideline.simulator;

import io.tideline.broker.folder.FolderState;
import io.tideline.broker.startup.StartupException;
import io.tideline.metadata.controller.FolderHistory;
import io.tideline.metadata.image.TermHistory;
import io.tideline.metadata.quorum.QuorumLineage;
import java.util.Optional;
import java.util.UUID;

/** One process's view of what its host's data folder records. The folder never belongs to another cluster. */
final class SimulatedFolder implements FolderState {
    private final Host host;
    private final UUID incarnation;
    private boolean hasJoined;

    SimulatedFolder(Host host, UUID incarnation) {
        this.host = host;
        this.incarnation = incarnation;
        this.hasJoined = host.history.condition() != FolderHistory.Condition.NEVER_USED;
    }

    @Override
    public UUID incarnation() {
        return incarnation;
    }

    @Override
    public Optional<String> clusterId() {
        return intendedClusterId().filter(id -> hasJoined);
    }

    @Override
    public Optional<String> intendedClusterId() {
        return Optional.of(RaftStandIn.CLUSTER_ID);
    }

    @Override
    public QuorumLineage lineage() {
        return QuorumLineage.FOUNDED;
    }

    @Override
    public FolderHistory history() {
        return host.history;
    }

    @Override
    public TermHistory.Point seen() {
        return host.seen;
    }

    @Override
    public StartupException ofAnotherCluster(String clusterId) {
        return new StartupException("Node " + host.id + " takes " + clusterId + " for another cluster");
    }

    @Override
    public void joinCluster(String clusterId) {
        hasJoined = true;
    }

    @Override
    public void markInUse(TermHistory.Point image) {
        host.history = host.history.inUse(incarnation, image.version());
        host.seen = image;
    }

    @Override
    public void markSeen(TermHistory.Point image) {
        if (image.version() > host.seen.version()) {
            host.seen = image;
        }
    }
}
