package io.tideline.log.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.sun.nio.file.ExtendedOpenOption;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The machine's file system. Its channels close when their thread is interrupted, so disk threads never are. */
public final class LocalDisk implements Disk {
    private static final Logger LOG = LoggerFactory.getLogger(LocalDisk.class);

    /** Holds what a consumer usually asks of a partition, wherever in a block that begins. */
    private static final ThreadLocal<ByteBuffer> READ_STAGING =
            ThreadLocal.withInitial(() -> Blocks.allocate((1 << 20) + Blocks.BYTES));

    private final boolean direct;

    private LocalDisk(boolean direct) {
        this.direct = direct;
    }

    /** Any file system, without direct I/O. */
    public static LocalDisk plain() {
        return new LocalDisk(false);
    }

    /** The file system that holds {@code folder}, with direct I/O if it has that. */
    public static LocalDisk holding(Path folder) throws IOException {
        Path probe = folder.resolve("journal.probe");
        try (FileChannel channel = FileChannel.open(probe, CREATE, WRITE, ExtendedOpenOption.DIRECT)) {
            channel.write(Blocks.allocate(Blocks.BYTES), 0);
            return new LocalDisk(true);
        } catch (IOException | UnsupportedOperationException noDirectIo) {
            LOG.info("Writing through the page cache, as {} has no direct I/O: {}", folder, noDirectIo.getMessage());
            return new LocalDisk(false);
        } finally {
            Files.deleteIfExists(probe);
        }
    }

    @Override
    public DiskFile open(Path file, Access access) throws IOException {
        if (access == Access.READ_THROUGH && direct) {
            return new LocalFile(file, FileChannel.open(file, READ, ExtendedOpenOption.DIRECT), true);
        }
        if (access.onlyReads()) {
            return new LocalFile(file, FileChannel.open(file, READ), false);
        }
        if (access == Access.WRITE_BLOCKS) {
            // Either way a write reports its own failure. One left to the page cache may be forgotten before the sync.
            OpenOption through = direct ? ExtendedOpenOption.DIRECT : StandardOpenOption.DSYNC;
            return new LocalFile(file, FileChannel.open(file, CREATE, WRITE, through), false);
        }
        return new LocalFile(file, FileChannel.open(file, CREATE, READ, WRITE), false);
    }

    @Override
    public boolean exists(Path path) {
        return Files.exists(path);
    }

    @Override
    public List<Path> list(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.toList();
        }
    }

    @Override
    public void createFolder(Path folder) throws IOException {
        Files.createDirectories(folder);
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder, READ)) {
            channel.force(true);
        }
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void delete(Path path) throws IOException {
        Files.deleteIfExists(path);
    }

    @Override
    public long usableBytes(Path folder) {
        return folder.toFile().getUsableSpace();
    }

    private record LocalFile(Path path, FileChannel channel, boolean readsBlocks) implements DiskFile {
        @Override
        public long size() throws IOException {
            return channel.size();
        }

        @Override
        public void read(ByteBuffer into, long position) throws IOException {
            for (long at = position; into.hasRemaining(); ) {
                int read;
                try {
                    read = readsBlocks ? readBlocks(into, at) : channel.read(into, at);
                } catch (IOException unreadable) {
                    throw new DamageException(path, "cannot be read at byte " + at, unreadable);
                }
                if (read < 0) {
                    throw new DamageException(path, "ends before byte " + at);
                }
                at += read;
            }
        }

        /** Like a channel's read, where that takes only whole blocks and aligned memory. */
        private int readBlocks(ByteBuffer into, long position) throws IOException {
            long start = Blocks.roundDown(position);
            int skipped = (int) (position - start);
            ByteBuffer blocks = READ_STAGING.get().clear();
            blocks.limit((int) Math.min(blocks.capacity(), Blocks.roundUp((long) skipped + into.remaining())));
            int length = Math.min(into.remaining(), channel.read(blocks, start) - skipped);
            if (length <= 0) {
                return -1;
            }
            into.put(blocks.slice(skipped, length));
            return length;
        }

        @Override
        public void write(ByteBuffer from, long position) throws IOException {
            for (long at = position; from.hasRemaining(); ) {
                at += channel.write(from, at);
            }
        }

        @Override
        public void truncate(long size) throws IOException {
            channel.truncate(size);
        }

        @Override
        public void sync() throws IOException {
            channel.force(false);
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }
}
