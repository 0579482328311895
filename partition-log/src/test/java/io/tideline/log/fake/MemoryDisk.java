package io.tideline.log.fake;

import io.tideline.log.disk.Blocks;
import io.tideline.log.disk.DamageException;
import io.tideline.log.disk.Disk;
import io.tideline.log.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/** A file system that keeps no more than it has promised to. */
public final class MemoryDisk implements Disk {
    public static final Path ROOT = Path.of("/data");
    private static final MemoryFile FOLDER = new MemoryFile();

    private Map<Path, MemoryFile> names = new TreeMap<>(Map.of(ROOT, FOLDER));
    private final Map<Path, MemoryFile> syncedNames = new TreeMap<>(names);
    private Predicate<Path> nextSyncFails = path -> false;
    private long changesUntilCrash = Long.MAX_VALUE;
    private long capacityBytes = Long.MAX_VALUE / 2;

    /** Loses everything that was not synced. */
    public void cutPower() {
        syncedNames.values().forEach(MemoryFile::dropUnsynced);
        reboot(new TreeMap<>(syncedNames));
    }

    /** Keeps, loses or tears each block and each name that was not synced. */
    public void cutPower(Random random) {
        TreeSet<Path> paths = new TreeSet<>(names.keySet());
        paths.addAll(syncedNames.keySet());
        Map<Path, MemoryFile> survivors = new TreeMap<>();
        for (Path path : paths) {
            MemoryFile file = (random.nextBoolean() ? names : syncedNames).get(path);
            if (file != null) {
                file.tearUnsynced(random);
                survivors.put(path, file);
            }
        }
        reboot(survivors);
    }

    /** Fails one sync, and loses what it should have written. Later ones succeed. */
    public void failNextSyncOf(String fileNameEnding) {
        nextSyncFails = path -> path.toString().endsWith(fileNameEnding);
    }

    /** Lets this many more changes through, then fails all others, as if the process had died among them. */
    public void crashAfter(long changes) {
        changesUntilCrash = changes;
    }

    /** Lets other programs take all but this much of the space that is left. */
    public void leaveFree(long bytes) {
        capacityBytes = usedBytes() + bytes;
    }

    /** A disk with the same files, all of them synced. */
    public MemoryDisk backUp() {
        MemoryDisk copy = new MemoryDisk();
        names.forEach((path, file) -> copy.names.put(path, file == FOLDER ? FOLDER : file.copy()));
        copy.syncedNames.putAll(copy.names);
        return copy;
    }

    /** Deletes a file or a whole folder durably, behind the store's back. */
    public void lose(Path path) {
        names.keySet().removeIf(name -> name.startsWith(path));
        syncedNames.keySet().removeIf(name -> name.startsWith(path));
    }

    /** Flips a bit on the medium, and syncs nothing. */
    public void flipBit(Path path, int position, int bit) {
        names.get(path).flip(position, bit);
    }

    @Override
    public long usableBytes(Path folder) {
        return Math.max(0, capacityBytes - usedBytes());
    }

    public List<Path> files(String fileNameEnding) {
        return names.keySet().stream()
                .filter(path -> path.toString().endsWith(fileNameEnding))
                .toList();
    }

    public byte[] bytesOf(Path file) {
        ByteBuffer bytes = ByteBuffer.allocate(names.get(file).size());
        names.get(file).read(bytes, 0);
        return bytes.array();
    }

    /** Replaces a file's bytes durably, behind the store's back. */
    public void overwrite(Path path, byte[] bytes) {
        MemoryFile file = names.get(path);
        file.truncate(0);
        file.write(ByteBuffer.wrap(bytes), 0);
        file.sync();
    }

    @Override
    public DiskFile open(Path path, Access access) throws IOException {
        if (!exists(path)) {
            if (access.onlyReads() || !exists(path.getParent())) {
                throw new NoSuchFileException(path.toString());
            }
            change();
            names.put(path, new MemoryFile());
        }
        return new OpenFile(path, names.get(path), access);
    }

    @Override
    public boolean exists(Path path) {
        return names.containsKey(path);
    }

    @Override
    public List<Path> list(Path folder) {
        return names.keySet().stream()
                .filter(path -> folder.equals(path.getParent()))
                .toList();
    }

    @Override
    public void createFolder(Path folder) throws IOException {
        if (!exists(folder)) {
            createFolder(folder.getParent());
            change();
            names.put(folder, FOLDER);
        }
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        if (!exists(folder)) {
            throw new NoSuchFileException(folder.toString());
        }
        change();
        List<Path> gone = syncedNames.keySet().stream()
                .filter(path -> folder.equals(path.getParent()) && !exists(path))
                .toList();
        syncedNames.keySet().removeIf(path -> gone.stream().anyMatch(path::startsWith));
        list(folder).forEach(path -> syncedNames.put(path, names.get(path)));
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        change();
        if (names.get(from) == FOLDER) {
            // For simplicity a folder's move is durable at once.
            move(names, from, to);
            move(syncedNames, from, to);
            return;
        }
        names.put(to, names.remove(from));
        // A rename is atomic, so no crash leaves the file under both names.
        syncedNames.remove(from);
    }

    @Override
    public void delete(Path path) throws IOException {
        if (!list(path).isEmpty()) {
            throw new DirectoryNotEmptyException(path.toString());
        }
        change();
        names.remove(path);
    }

    private static void move(Map<Path, MemoryFile> tree, Path from, Path to) {
        tree.keySet().stream()
                .filter(path -> path.startsWith(from))
                .toList()
                .forEach(path -> tree.put(to.resolve(from.relativize(path)), tree.remove(path)));
    }

    private long usedBytes() {
        long used = 0;
        for (MemoryFile file : names.values()) {
            used += file.size();
        }
        return used;
    }

    private void reboot(Map<Path, MemoryFile> survivors) {
        names = new TreeMap<>();
        survivors.forEach((path, file) -> {
            if (path.equals(ROOT) || exists(path.getParent())) {
                names.put(path, file);
            }
        });
        syncedNames.clear();
        syncedNames.putAll(names);
    }

    private void change() throws IOException {
        if (changesUntilCrash-- <= 0) {
            throw new IOException("crashed");
        }
    }

    private final class OpenFile implements DiskFile {
        private final Path path;
        private final MemoryFile file;
        private final Access access;

        OpenFile(Path path, MemoryFile file, Access access) {
            this.path = path;
            this.file = file;
            this.access = access;
        }

        @Override
        public long size() {
            return file.size();
        }

        @Override
        public void read(ByteBuffer into, long position) throws IOException {
            if (into.hasRemaining()) {
                if (position + into.remaining() > size()) {
                    throw new DamageException(path, "is too short");
                }
                file.read(into, (int) position);
            }
        }

        @Override
        public void write(ByteBuffer from, long position) throws IOException {
            if (access == Access.WRITE_BLOCKS
                    && (position % Blocks.BYTES != 0
                            || from.remaining() % Blocks.BYTES != 0
                            || from.alignmentOffset(from.position(), Blocks.BYTES) != 0)) {
                throw new AssertionError("A write to " + path + " is not aligned");
            }
            long growth = position + from.remaining() - size();
            if (growth > 0 && growth > usableBytes(ROOT)) {
                throw new IOException("No space left on device");
            }
            change();
            file.write(from, (int) position);
        }

        @Override
        public void truncate(long size) throws IOException {
            change();
            file.truncate((int) size);
        }

        @Override
        public void sync() throws IOException {
            change();
            if (nextSyncFails.test(path)) {
                nextSyncFails = any -> false;
                file.dropUnsynced();
                throw new IOException("Input/output error");
            }
            file.sync();
        }

        @Override
        public void close() {}
    }
}
