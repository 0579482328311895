package io.tideline.log.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A view of a disk that is only ever read. Writes, renames of files and deletions take effect in memory, so a folder
 * can be recovered to see what a node would make of it. Folders are not tracked. For one thread.
 */
public final class ScratchDisk implements Disk {
    private final Disk real;

    /** Empty for a file that has been deleted. */
    private final Map<Path, Optional<Copy>> changed = new HashMap<>();

    public ScratchDisk(Disk real) {
        this.real = real;
    }

    @Override
    public DiskFile open(Path file, Access access) throws IOException {
        if (access.onlyReads() && !changed.containsKey(file)) {
            return real.open(file, access);
        }
        if (access.onlyReads() && !exists(file)) {
            throw new NoSuchFileException(file.toString());
        }
        Copy copy = changed.containsKey(file)
                ? changed.get(file).orElseGet(() -> new Copy(file, 0))
                : new Copy(file, real.sizeOf(file));
        changed.put(file, Optional.of(copy));
        return copy;
    }

    @Override
    public boolean exists(Path path) {
        return changed.containsKey(path) ? changed.get(path).isPresent() : real.exists(path);
    }

    @Override
    public List<Path> list(Path folder) throws IOException {
        return Stream.concat(
                        real.list(folder).stream(),
                        changed.keySet().stream().filter(path -> folder.equals(path.getParent())))
                .distinct()
                .filter(this::exists)
                .toList();
    }

    @Override
    public void createFolder(Path folder) {}

    @Override
    public void syncFolder(Path folder) {}

    @Override
    public void rename(Path from, Path to) throws IOException {
        changed.put(to, Optional.of((Copy) open(from, Access.WRITE)));
        delete(from);
    }

    @Override
    public void delete(Path path) {
        changed.put(path, Optional.empty());
    }

    @Override
    public long usableBytes(Path folder) {
        return Long.MAX_VALUE;
    }

    /** The blocks that have been written, over the start of a real file, over zeros. */
    private final class Copy implements DiskFile {
        private static final ByteBuffer ZEROS =
                ByteBuffer.allocate(Blocks.BYTES).asReadOnlyBuffer();

        private final Path origin;
        private final NavigableMap<Long, ByteBuffer> blocks = new TreeMap<>();
        private @Nullable DiskFile opened;
        private long originBytes;
        private long size;

        Copy(Path origin, long originBytes) {
            this.origin = origin;
            this.originBytes = originBytes;
            this.size = originBytes;
        }

        @Override
        public long size() {
            return size;
        }

        @Override
        public void read(ByteBuffer into, long position) throws IOException {
            if (position + into.remaining() > size) {
                throw new DamageException(origin, "ends before byte " + size);
            }
            for (long at = position; into.hasRemaining(); ) {
                int within = (int) (at % Blocks.BYTES);
                int length = Math.min(into.remaining(), Blocks.BYTES - within);
                into.put(blockAt(at - within).slice(within, length));
                at += length;
            }
        }

        @Override
        public void write(ByteBuffer from, long position) throws IOException {
            for (long at = position; from.hasRemaining(); ) {
                int within = (int) (at % Blocks.BYTES);
                int length = Math.min(from.remaining(), Blocks.BYTES - within);
                ByteBuffer block = blockAt(at - within).put(within, from, from.position(), length);
                // A new journal is all zeros, and would otherwise fill the heap.
                if (at - within < originBytes || !block.equals(ZEROS)) {
                    blocks.put(at - within, block);
                }
                from.position(from.position() + length);
                at += length;
                size = Math.max(size, at);
            }
        }

        @Override
        public void truncate(long newSize) {
            if (newSize < size) {
                size = newSize;
                originBytes = Math.min(originBytes, newSize);
                blocks.tailMap(newSize, true).clear();
                int kept = (int) (newSize % Blocks.BYTES);
                blocks.computeIfPresent(
                        newSize - kept, (start, block) -> block.put(kept, ZEROS, 0, Blocks.BYTES - kept));
            }
        }

        @Override
        public void sync() {}

        @Override
        public void close() throws IOException {
            if (opened != null) {
                opened.close();
                opened = null;
            }
        }

        private ByteBuffer blockAt(long start) throws IOException {
            ByteBuffer block = blocks.get(start);
            if (block == null) {
                block = ByteBuffer.allocate(Blocks.BYTES);
                if (start < originBytes) {
                    opened = opened != null ? opened : real.open(origin, Access.READ);
                    opened.read(block.slice(0, (int) Math.min(Blocks.BYTES, originBytes - start)), start);
                }
            }
            return block;
        }
    }
}
