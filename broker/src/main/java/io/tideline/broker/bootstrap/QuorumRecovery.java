package io.tideline.broker.bootstrap;

import io.tideline.broker.folder.DataFolder;
import io.tideline.broker.startup.StartupException;
import io.tideline.durable.DurableFiles;
import io.tideline.metadata.controller.RecoveredImage;
import io.tideline.metadata.image.VoterSet;
import io.tideline.metadata.quorum.QuorumLineage;
import io.tideline.metadata.quorum.StoredLog;
import io.tideline.metadata.quorum.Voter;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.SecureRandom;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * Makes a stopped voter the only one, where most are lost for good. It holds the node's data folder locked until
 * closed.
 *
 * <p>The new files are laid out beside the old ones, under the name of a new disk id. The one write that gives the
 * folder that id is the commit point: before it they are ignored, and after it {@link #finish} moves them into place.
 */
public final class QuorumRecovery implements AutoCloseable {
    private static final String STAGED = "quorum.recovered-";

    private final DataFolder folder;
    private final ClusterBootstrap bootstrap;
    private final Voter self;
    private final StoredLog log;

    private QuorumRecovery(DataFolder folder, ClusterBootstrap bootstrap, Voter self, StoredLog log) {
        this.folder = folder;
        this.bootstrap = bootstrap;
        this.self = self;
        this.log = log;
    }

    /**
     * Reads what the node has. Changes nothing, except to complete a recovery that has been decided already.
     *
     * @throws StartupException if the node runs, or has no metadata log that can be read
     */
    public static QuorumRecovery open(Path dataFolder, int nodeId) {
        DataFolder folder = DataFolder.openStopped(dataFolder, nodeId);
        Path quorum = VoterDiscovery.quorumFolder(folder);
        try {
            finish(folder);
            ClusterBootstrap bootstrap = ClusterBootstrap.read(quorum).orElse(null);
            Voter self = bootstrap == null ? null : bootstrap.founder(nodeId).orElse(null);
            if (bootstrap == null || self == null) {
                throw new StartupException("Node %s has no metadata log in %s: run this on a node that was a voter."
                        .formatted(nodeId, quorum));
            }
            return new QuorumRecovery(
                    folder, bootstrap, self, StoredLog.read(quorum, bootstrap.clusterId(), folder.lineage()));
        } catch (IOException cause) {
            folder.close();
            throw new StartupException(
                    "Cannot use the metadata log in %s (%s): run this on another voter, or restore the data folder."
                            .formatted(quorum, cause.getMessage()),
                    cause);
        } catch (RuntimeException failure) {
            folder.close();
            throw failure;
        }
    }

    /** Moves a recovery's files into place if it has been decided and they are not there yet. Blocks. */
    public static void finish(DataFolder folder) {
        Path staged = staged(folder, folder.diskId());
        try {
            if (Files.exists(staged)) {
                setQuorumAside(folder);
                Files.move(staged, VoterDiscovery.quorumFolder(folder), StandardCopyOption.ATOMIC_MOVE);
                DurableFiles.sync(folder.path());
            }
        } catch (IOException cause) {
            throw new StartupException(
                    "Cannot move %s into place (%s): repair the disk, and try again."
                            .formatted(staged, cause.getMessage()),
                    cause);
        }
    }

    /** Keeps a voter's files, if there are any, where nothing uses them. They may hold decisions that a recovery lost. */
    public static void setQuorumAside(DataFolder folder) throws IOException {
        Path quorum = VoterDiscovery.quorumFolder(folder);
        if (Files.exists(quorum)) {
            Files.move(quorum, nextAside(folder), StandardCopyOption.ATOMIC_MOVE);
            DurableFiles.sync(folder.path());
        }
    }

    public StoredLog log() {
        return log;
    }

    /** As this node last knew them. */
    public SortedSet<Integer> voters() {
        return log.image()
                .voters()
                .map(VoterSet::involved)
                .orElseGet(() -> new TreeSet<>(
                        bootstrap.founders().stream().map(Voter::nodeId).toList()));
    }

    /** Whether the node's partitions have acted on a decision that its own log lacks. */
    public boolean isKnownToLackDecisions() {
        return folder.history().lastImageVersion() > log.image().version();
    }

    /** Returns where the old files are kept. */
    public Path perform() {
        Path kept = nextAside(folder);
        try {
            decide();
        } catch (IOException cause) {
            throw new StartupException(
                    "Cannot write to %s (%s): repair the disk, and run this again."
                            .formatted(folder.path(), cause.getMessage()),
                    cause);
        }
        finish(folder);
        return kept;
    }

    @Override
    public void close() {
        folder.close();
    }

    private void decide() throws IOException {
        try (DirectoryStream<Path> abandoned = Files.newDirectoryStream(folder.path(), STAGED + "*")) {
            for (Path path : abandoned) {
                DurableFiles.deleteTree(path);
            }
        }
        folder.makeRoom();
        QuorumLineage lineage = folder.lineage().next(new SecureRandom());
        Voter voter = new Voter(self.nodeId(), UUID.randomUUID(), self.raftEndpoint());
        Path staged = staged(folder, voter.diskId());
        new ClusterBootstrap(bootstrap.clusterId(), List.of(voter), false).write(staged);
        new StoredLog(RecoveredImage.of(log.image(), voter.nodeId(), lineage.recoveries()), log.term(), log.index())
                .write(staged, bootstrap.clusterId(), lineage, voter);
        folder.joinLineage(lineage, voter.diskId());
    }

    private static Path staged(DataFolder folder, UUID diskId) {
        return folder.path().resolve(STAGED + diskId);
    }

    private static Path nextAside(DataFolder folder) {
        return IntStream.iterate(1, number -> number + 1)
                .mapToObj(number -> folder.path().resolve("quorum.replaced-" + number))
                .filter(path -> !Files.exists(path))
                .findFirst()
                .orElseThrow();
    }
}
