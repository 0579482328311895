package io.tideline.broker.folder;

import io.tideline.broker.startup.StartupException;
import io.tideline.durable.DurableFiles;
import io.tideline.log.disk.LocalDisk;
import io.tideline.log.disk.ReservingDisk;
import io.tideline.log.store.StoreConfig;
import io.tideline.metadata.controller.FolderHistory;
import io.tideline.metadata.image.TermHistory;
import io.tideline.metadata.quorum.QuorumLineage;
import io.tideline.metadata.quorum.StoredFormat;
import io.tideline.metadata.records.MetadataFormat;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.text.UserText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node's data folder, locked for as long as it is open. Any thread may read from it; its writes wait for the disk. */
public final class DataFolder implements FolderState, AutoCloseable {
    /** What a folder may hold and still count as empty: a mount point's own entry, and those of a first start cut short. */
    private static final Set<String> HARMLESS =
            Set.of("lost+found", FolderLock.FILE_NAME, FolderIdentity.FILE_NAME + DurableFiles.UNFINISHED_SUFFIX);

    private static final Logger LOG = LoggerFactory.getLogger(DataFolder.class);
    private static final String QUORUM = "quorum";

    private final Path path;
    private final FolderLock lock;
    private final UUID incarnation;
    private volatile FolderIdentity identity;
    private volatile boolean keepsStrays;

    private volatile @Nullable String configuredClusterId;

    private DataFolder(Path path, FolderLock lock, UUID incarnation, FolderIdentity identity) {
        this.incarnation = incarnation;
        this.path = path;
        this.lock = lock;
        this.identity = identity;
        this.keepsStrays = Files.exists(straysMark());
    }

    /**
     * Opens this node's folder, or makes one out of a folder that is missing or empty.
     *
     * @throws StartupException if the folder is anything else, in which case it is left as it was
     */
    public static DataFolder open(Path path, int nodeId) {
        if (Files.exists(path) && !Files.isDirectory(path)) {
            throw new StartupException("Data folder %s is a file: change 'log.dirs'.".formatted(path));
        }
        try {
            DurableFiles.createFolder(path);
            // Once before the lock, to leave no lock file in a folder that is not ours, and again under it.
            inspect(path, nodeId);
            refuseNewerMetadata(path);
            FolderLock lock = FolderLock.acquire(path);
            try {
                Optional<FolderIdentity.Stored> stored = inspect(path, nodeId);
                FolderIdentity found = stored.map(FolderIdentity.Stored::identity)
                        .orElseGet(() -> new FolderIdentity(
                                nodeId,
                                UUID.randomUUID(),
                                null,
                                QuorumLineage.FOUNDED,
                                FolderHistory.NEW,
                                TermHistory.Point.START));
                UUID incarnation = UUID.randomUUID();
                FolderIdentity identity = found.with(found.history().started(incarnation));
                // This one rename also migrates an older folder. It comes before any other write, so that the older
                // release
                // never opens a folder that this one has touched.
                write(identity, path);
                stored.filter(old -> old.format() < FolderIdentity.FORMAT_VERSION)
                        .ifPresent(old -> LOG.info(
                                "Migrated data folder {} from format {} to {}. Earlier releases no longer open it",
                                path,
                                old.format(),
                                FolderIdentity.FORMAT_VERSION));
                return new DataFolder(path, lock, incarnation, identity);
            } catch (IOException | RuntimeException failure) {
                lock.close();
                throw failure;
            }
        } catch (IOException cause) {
            throw cannotUse(path, cause);
        }
    }

    /** The cluster that a folder belongs to, if it has founded or joined one. Its node may be running. */
    public static Optional<String> clusterIdIn(Path path) {
        try {
            return Optional.ofNullable(FolderIdentity.read(path).identity().clusterId());
        } catch (NoSuchFileException unused) {
            return Optional.empty();
        } catch (IOException cause) {
            throw cannotUse(path, cause);
        }
    }

    /** Like {@link #openStopped(Path, int)}, whichever node's it is. */
    public static DataFolder openStopped(Path path) {
        if (!Files.exists(path.resolve(FolderIdentity.FILE_NAME))) {
            throw new StartupException(
                    "%s is not a node's data folder: give the one that 'log.dirs' names, such as tideline-data/node-1/data."
                            .formatted(path));
        }
        try {
            return openStopped(path, FolderIdentity.read(path).identity().nodeId());
        } catch (IOException cause) {
            throw cannotUse(path, cause);
        }
    }

    /**
     * Locks a stopped node's folder for a tool, and writes nothing to it.
     *
     * @throws StartupException if the node runs, or this is not its folder
     */
    public static DataFolder openStopped(Path path, int nodeId) {
        try {
            if (!Files.isDirectory(path) || inspect(path, nodeId).isEmpty()) {
                throw new StartupException("Node %s has no data in %s: check 'log.dirs'.".formatted(nodeId, path));
            }
            refuseNewerMetadata(path);
            FolderLock lock = FolderLock.acquire(path);
            try {
                return new DataFolder(
                        path, lock, UUID.randomUUID(), FolderIdentity.read(path).identity());
            } catch (IOException | RuntimeException failure) {
                lock.close();
                throw failure;
            }
        } catch (IOException cause) {
            throw cannotUse(path, cause);
        }
    }

    public int nodeId() {
        return identity.nodeId();
    }

    public Path path() {
        return path;
    }

    /** Where a voter keeps its bootstrap record and the metadata log. */
    public Path quorumPath() {
        return path.resolve(QUORUM);
    }

    /** Part of a voter's Ratis id, so that one that has lost its votes cannot be taken for its old self. */
    public UUID diskId() {
        return identity.diskId();
    }

    @Override
    public Optional<String> clusterId() {
        return Optional.ofNullable(identity.clusterId());
    }

    @Override
    public Optional<String> intendedClusterId() {
        return clusterId().or(() -> Optional.ofNullable(configuredClusterId));
    }

    /**
     * Takes note of the cluster that the settings name.
     *
     * @throws StartupException if the folder has joined another
     */
    public void intendFor(String clusterId) {
        if (!clusterId().orElse(clusterId).equals(clusterId)) {
            throw new StartupException(
                    "Data folder %s belongs to cluster %s, but 'cluster.id' is %s: check that and 'log.dirs'."
                            .formatted(path, UserText.quote(clusterId().orElseThrow()), UserText.quote(clusterId)));
        }
        configuredClusterId = clusterId;
    }

    @Override
    public QuorumLineage lineage() {
        return identity.lineage();
    }

    /** Whether the metadata may not know of all the logs here, which must then not be deleted for that. */
    public boolean keepsStrays() {
        return keepsStrays;
    }

    /** The file whose presence says so. */
    public Path straysMark() {
        return path.resolve("keep-stray-partitions");
    }

    /** Goes over to a quorum that has been rebuilt, under a disk id with which no earlier one has seen this node vote. */
    public synchronized void joinLineage(QuorumLineage lineage, UUID newDiskId) throws IOException {
        Invariant.check(lineage.supersedes(lineage()), "a data folder went over to a quorum that is not a later one");
        makeRoom();
        DurableFiles.replace(straysMark(), out -> {});
        keepsStrays = true;
        store(new FolderIdentity(
                identity.nodeId(), newDiskId, identity.clusterId(), lineage, history(), identity.seen()));
    }

    @Override
    public UUID incarnation() {
        return incarnation;
    }

    @Override
    public FolderHistory history() {
        return identity.history();
    }

    @Override
    public synchronized void joinCluster(String clusterId) throws IOException {
        String joined = identity.clusterId();
        if (joined == null) {
            store(new FolderIdentity(
                    identity.nodeId(), identity.diskId(), clusterId, lineage(), identity.history(), identity.seen()));
        } else if (!joined.equals(clusterId)) {
            throw ofAnotherCluster(clusterId);
        }
    }

    @Override
    public StartupException ofAnotherCluster(String clusterId) {
        if (clusterId().isEmpty() && configuredClusterId != null) {
            return new StartupException(
                    "'cluster.id' is %s, but the voters are of cluster %s: check that and 'controller.quorum.voters'."
                            .formatted(UserText.quote(configuredClusterId), UserText.quote(clusterId)));
        }
        return new StartupException(
                "Data folder %s belongs to cluster %s, not to the voters' cluster %s: check 'log.dirs' and 'controller.quorum.voters'."
                        .formatted(path, UserText.quote(clusterId().orElse("")), UserText.quote(clusterId)));
    }

    @Override
    public synchronized void markInUse(TermHistory.Point image) throws IOException {
        Invariant.check(image.version() >= seen().version(), "a data folder's metadata version went back");
        store(identity.with(history().inUse(incarnation, image.version())).having(image));
    }

    @Override
    public TermHistory.Point seen() {
        return identity.seen();
    }

    @Override
    public synchronized void markSeen(TermHistory.Point image) throws IOException {
        if (image.version() > seen().version()) {
            FolderIdentity next = identity.having(image);
            next.write(path);
            identity = next;
        }
    }

    public synchronized void markLost() throws IOException {
        store(identity.with(history().lost()));
    }

    public synchronized void markStoppedCleanly() throws IOException {
        store(identity.with(history().stoppedCleanly()));
    }

    /** Frees enough of the reserve for a few small files if the disk is full, and returns whether it is. */
    public boolean makeRoom() throws IOException {
        return makeRoom(path);
    }

    public synchronized void renewDiskId() throws IOException {
        store(new FolderIdentity(
                identity.nodeId(), UUID.randomUUID(), identity.clusterId(), lineage(), history(), identity.seen()));
    }

    @Override
    public synchronized void close() {
        try {
            lock.close();
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    private static StartupException cannotUse(Path path, IOException cause) {
        String why = cause instanceof AccessDeniedException ? "permission denied" : String.valueOf(cause.getMessage());
        return new StartupException(
                "Cannot use data folder %s (%s): correct that or change 'log.dirs'.".formatted(path, why), cause);
    }

    private void store(FolderIdentity next) throws IOException {
        write(next, path);
        identity = next;
    }

    private static void write(FolderIdentity identity, Path path) throws IOException {
        makeRoom(path);
        identity.write(path);
    }

    private static boolean makeRoom(Path path) throws IOException {
        ReservingDisk disk = new ReservingDisk(LocalDisk.plain(), path, StoreConfig.DEFAULT.reserveBytes());
        disk.makeRoom();
        return disk.isFull();
    }

    /** A voter stores what its leader sends before it reads it, so its log can be newer than the folder's format. */
    private static void refuseNewerMetadata(Path path) {
        try {
            StoredFormat.check(path.resolve(QUORUM));
        } catch (MetadataFormat.TooNewException tooNew) {
            throw new StartupException("Cannot use data folder %s. %s".formatted(path, tooNew.getMessage()), tooNew);
        }
    }

    /** The folder's identity, or nothing if it is empty. */
    private static Optional<FolderIdentity.Stored> inspect(Path path, int nodeId) throws IOException {
        if (Files.exists(path.resolve(FolderIdentity.FILE_NAME))) {
            FolderIdentity.Stored stored = FolderIdentity.read(path);
            FolderIdentity identity = stored.identity();
            if (identity.nodeId() != nodeId) {
                throw new StartupException(
                        "Data folder %s belongs to node %s, not to node %s: change 'node.id' or 'log.dirs'."
                                .formatted(path, identity.nodeId(), nodeId));
            }
            return Optional.of(stored);
        }
        try (Stream<Path> entries = Files.list(path)) {
            Optional<String> foreign = entries.map(entry -> entry.getFileName().toString())
                    .filter(name -> !HARMLESS.contains(name))
                    .min(Comparator.naturalOrder());
            if (foreign.isPresent()) {
                throw new StartupException(
                        "Folder %s holds %s and is not a Tideline data folder: point 'log.dirs' at an empty folder."
                                .formatted(path, UserText.quote(foreign.get())));
            }
        }
        return Optional.empty();
    }
}
