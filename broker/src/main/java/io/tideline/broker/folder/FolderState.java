package io.tideline.broker.folder;

import io.tideline.broker.startup.StartupException;
import io.tideline.metadata.controller.FolderHistory;
import io.tideline.metadata.image.TermHistory;
import io.tideline.metadata.quorum.QuorumLineage;
import java.io.IOException;
import java.util.Optional;
import java.util.UUID;

/**
 * What a data folder records of its node's place in the cluster. Any thread may read it. The methods that write wait for
 * the disk, and so are not for an event loop.
 */
public interface FolderState {
    /** Tells this opening of the folder from every other. */
    UUID incarnation();

    /** Empty until the node has founded or joined a cluster. */
    Optional<String> clusterId();

    /** The cluster that the folder has joined, or else the one that {@code cluster.id} names. */
    Optional<String> intendedClusterId();

    QuorumLineage lineage();

    FolderHistory history();

    /** Metadata that this node has acted on, though perhaps not the latest. */
    TermHistory.Point seen();

    /** Why this folder cannot serve the given cluster. */
    StartupException ofAnotherCluster(String clusterId);

    /** Ties the folder to a cluster for good. */
    void joinCluster(String clusterId) throws IOException;

    /** Records {@link FolderHistory#inUse} at this image, which also becomes what has been {@link #seen}. */
    void markInUse(TermHistory.Point image) throws IOException;

    /** Moves {@link #seen} forward. It fails on a full disk, as it is not worth any of the reserve. */
    void markSeen(TermHistory.Point image) throws IOException;
}
