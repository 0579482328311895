package io.tideline.cli.cluster;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.folder.DataFolder;
import io.tideline.broker.startup.StartupException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** A local cluster's folder, locked while it is open. Everything is checked before anything is written. */
final class ClusterFolder implements Closeable {
    private static final String LOCK = "cluster.lock";

    private final Path path;
    private final FileChannel lock;
    private final List<LocalNode> nodes;

    private ClusterFolder(Path path, FileChannel lock, List<LocalNode> nodes) {
        this.path = path;
        this.lock = lock;
        this.nodes = nodes;
    }

    /**
     * Creates a cluster in {@code folder}, or resumes the one there.
     *
     * @param precondition may refuse a node, in which case nothing is changed
     * @throws StartupException if the folder cannot be used as requested
     */
    static ClusterFolder open(Path folder, ClusterShape.Request requested, Consumer<LocalNode> precondition) {
        Path path = folder.toAbsolutePath().normalize();
        try {
            if (!Files.exists(path.resolve(LOCK))) {
                // Taking the lock would leave a file behind, so find any reason to refuse first.
                StartPlan.of(path, requested).nodes().forEach(precondition);
                Files.createDirectories(path);
            }
            FileChannel lock = FileChannel.open(path.resolve(LOCK), CREATE, WRITE);
            try {
                acquire(lock, path);
                StartPlan plan = StartPlan.of(path, requested);
                plan.nodes().forEach(precondition);
                for (StartPlan.Write write : plan.writes()) {
                    replace(write.file(), write.text());
                }
                return new ClusterFolder(path, lock, plan.nodes());
            } catch (IOException | RuntimeException e) {
                lock.close();
                throw e;
            }
        } catch (IOException e) {
            String cause = e instanceof AccessDeniedException ? "no permission for " + e.getMessage() : e.getMessage();
            throw new StartupException(
                    "Cannot keep a cluster in %s (%s): use a --data-dir that you can write to.".formatted(path, cause),
                    e);
        }
    }

    Path path() {
        return path;
    }

    List<LocalNode> nodes() {
        return nodes;
    }

    /**
     * Adds {@code cluster.id} to the file of a running node that is the only voter among several nodes. The others
     * cannot join until it is there.
     *
     * @throws StartupException if the file cannot be changed
     */
    void nameClusterIfNeeded(LocalNode node) {
        if (nodes.size() == 1 || !node.config().voters().keySet().equals(Set.of(node.id()))) {
            return;
        }
        Path file = node.home().settings();
        Optional<String> clusterId = DataFolder.clusterIdIn(node.config().dataFolder());
        if (clusterId.isEmpty() || NodeConfig.load(file).clusterId().isPresent()) {
            return;
        }
        String line = "cluster.id=" + clusterId.get();
        try {
            replace(
                    file,
                    "%s\n# Keeps this node from founding a second cluster if it loses its data folder.\n%s\n"
                            .formatted(Files.readString(file), line));
        } catch (IOException e) {
            throw new StartupException(
                    "Cannot change %s (%s): add the line %s to it.".formatted(file, e.getMessage(), line), e);
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    private static void acquire(FileChannel lock, Path path) throws IOException {
        boolean acquired;
        try {
            acquired = lock.tryLock() != null;
        } catch (OverlappingFileLockException heldByThisProcess) {
            acquired = false;
        }
        if (!acquired) {
            throw new StartupException("The cluster in " + path
                    + " is already running: stop it first, or use another --data-dir and --port.");
        }
    }

    private static void replace(Path file, String text) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + ".new");
        Files.createDirectories(file.getParent());
        Files.writeString(draft, text, CREATE, TRUNCATE_EXISTING, WRITE, SYNC);
        Files.move(draft, file, ATOMIC_MOVE);
    }
}
