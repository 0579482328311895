package io.tideline.testkit;

import io.tideline.durable.DurableFiles;
import io.tideline.log.disk.Disk;
import io.tideline.log.disk.DiskFile;
import io.tideline.log.disk.LocalDisk;
import io.tideline.log.store.StoreConfig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The device under one node's journal, segments and checkpoint, which outlives the node's runs. It keeps real files but
 * never syncs them: a sync only forgets how to undo the writes before it. Safe for any thread.
 */
final class Drive {
    private static final Disk FILES = LocalDisk.plain();
    private static final ByteBuffer ZEROS = ByteBuffer.allocate(16 << 10).asReadOnlyBuffer();

    /** A drive that is not full says so whatever the machine's own disk has left, since most of its bytes are holes. */
    private static final long PLENTY_BYTES = 1L << 40;

    /** A file's identity, separate from its name, which may change or go while it is open. */
    static final class Inode {
        private @Nullable UnsyncedChanges unsynced;
    }

    private final Path folder;
    private final Map<Path, Inode> inodes = new HashMap<>();
    private long freeBytes = PLENTY_BYTES;
    private boolean filled;

    Drive(Path folder) {
        this.folder = folder;
    }

    Path folder() {
        return folder;
    }

    /** Leaves what the node has yet to put in its reserve, or the outcome would depend on how long it has been up. */
    synchronized void fill() throws IOException {
        if (!filled) {
            filled = true;
            freeBytes = StoreConfig.DEFAULT.reserveBytes() - FILES.sizeOf(folder.resolve("tideline.reserve"));
        }
    }

    synchronized void free() {
        filled = false;
        freeBytes = PLENTY_BYTES;
    }

    synchronized boolean isFilled() {
        return filled;
    }

    synchronized long freeBytes() {
        return freeBytes;
    }

    synchronized void dropUnsynced() throws IOException {
        for (Map.Entry<Path, Inode> named : inodes.entrySet()) {
            UnsyncedChanges unsynced = named.getValue().unsynced;
            if (unsynced != null && FILES.exists(named.getKey())) {
                try (DiskFile file = FILES.open(named.getKey(), Disk.Access.WRITE)) {
                    unsynced.undo(file);
                }
            }
        }
        inodes.clear();
    }

    synchronized void wipe() throws IOException {
        DurableFiles.deleteTree(folder);
        inodes.clear();
        free();
    }

    synchronized Inode inode(Path path) {
        return inodes.computeIfAbsent(path, unused -> new Inode());
    }

    synchronized void write(Inode inode, DiskFile file, ByteBuffer bytes, long position) throws IOException {
        long size = file.size();
        long end = position + bytes.remaining();
        if (end - size > freeBytes) {
            throw new IOException("No space left on device");
        }
        freeBytes -= Math.max(0, end - size);
        changesOf(inode, size).preserve(file, position, end);
        if (position >= size && bytes.hasRemaining() && isZero(bytes)) {
            // A node starts by writing 384 MiB of zeros. The last byte alone leaves a hole that reads the same.
            file.write(bytes.position(bytes.limit() - 1), end - 1);
        } else {
            file.write(bytes, position);
        }
    }

    synchronized void truncate(Inode inode, DiskFile file, long newSize) throws IOException {
        long size = file.size();
        if (newSize < size) {
            changesOf(inode, size).preserve(file, newSize, size);
            file.truncate(newSize);
            freeBytes += size - newSize;
        }
    }

    synchronized void sync(Inode inode) {
        inode.unsynced = null;
    }

    synchronized void rename(Path from, Path to) throws IOException {
        long replacedBytes = bytesIn(to);
        FILES.rename(from, to);
        freeBytes += replacedBytes;
        inodes.remove(to);
        for (Path path : List.copyOf(inodes.keySet())) {
            if (path.startsWith(from)) {
                inodes.put(to.resolve(from.relativize(path)), inodes.remove(path));
            }
        }
    }

    synchronized void delete(Path path) throws IOException {
        long bytes = bytesIn(path);
        FILES.delete(path);
        freeBytes += bytes;
        inodes.remove(path);
    }

    private static UnsyncedChanges changesOf(Inode inode, long size) {
        if (inode.unsynced == null) {
            inode.unsynced = new UnsyncedChanges(size);
        }
        return inode.unsynced;
    }

    private static long bytesIn(Path path) throws IOException {
        return Files.isRegularFile(path) ? Files.size(path) : 0;
    }

    private static boolean isZero(ByteBuffer bytes) {
        for (int at = bytes.position(); at < bytes.limit(); at += ZEROS.capacity()) {
            int length = Math.min(ZEROS.capacity(), bytes.limit() - at);
            if (bytes.slice(at, length).mismatch(ZEROS.slice(0, length)) >= 0) {
                return false;
            }
        }
        return true;
    }
}
