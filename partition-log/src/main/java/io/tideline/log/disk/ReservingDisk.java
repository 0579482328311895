package io.tideline.log.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;

/**
 * A disk that keeps space back in a file, so that a node whose file system fills up can still finish the writes that it
 * has taken on, write metadata, and restart. The reserve is given back in small steps, which leaves little of it to
 * whatever else is filling the disk. Safe for any thread.
 */
public final class ReservingDisk implements Disk {
    private static final int STEPS = 16;
    private static final int ZERO_BYTES = 256 << 10;

    private interface Change<T> {
        T make() throws IOException;
    }

    private final Disk disk;
    private final Path folder;
    private final Path file;
    private final long reserveBytes;
    private final long stepBytes;
    private volatile boolean full;

    /** {@code reserveBytes} is a multiple of 64 KiB. Nothing is written until {@link #replenish}. */
    public ReservingDisk(Disk disk, Path folder, long reserveBytes) {
        this.disk = disk;
        this.folder = folder;
        this.file = folder.resolve("tideline.reserve");
        this.reserveBytes = reserveBytes;
        this.stepBytes = reserveBytes / STEPS;
    }

    /** Whether no new records should be taken, as of the last look at the disk. */
    public boolean isFull() {
        return full;
    }

    /**
     * How much work that can be given up may take: without making the disk count as full, or else drawing on the
     * reserve.
     */
    public long spareBytes() throws IOException {
        return disk.usableBytes(folder) - (full ? 2 * stepBytes : 6 * stepBytes + reserveBytes - heldBytes());
    }

    /** Looks at the disk, and leaves a little of it free for the files that others write: those of the quorum, say. */
    public void makeRoom() throws IOException {
        look(0);
    }

    /** Like {@link #makeRoom}, and where there is space takes some more of the reserve. */
    public synchronized void replenish() throws IOException {
        // Half is kept for this node's own writes and its next start, however long another program goes on filling.
        look(reserveBytes / 2);
        long from = Blocks.roundDown(heldBytes());
        long to = Math.min(reserveBytes, from + 2 * stepBytes);
        if (full || from >= to) {
            return;
        }
        ByteBuffer zeros = Blocks.allocate((int) Math.min(ZERO_BYTES, stepBytes));
        try (DiskFile reserve = disk.open(file, Access.WRITE_BLOCKS)) {
            for (long at = from; at < to; at += zeros.capacity()) {
                reserve.write(zeros.clear().limit((int) Math.min(zeros.capacity(), to - at)), at);
            }
            reserve.sync();
        }
        disk.syncFolder(folder);
    }

    @Override
    public DiskFile open(Path path, Access access) throws IOException {
        return access.onlyReads()
                ? disk.open(path, access)
                : new ReservingFile(withRoom(0, () -> disk.open(path, access)));
    }

    @Override
    public boolean exists(Path path) {
        return disk.exists(path);
    }

    @Override
    public List<Path> list(Path parent) throws IOException {
        return disk.list(parent);
    }

    @Override
    public void createFolder(Path path) throws IOException {
        withRoom(0, () -> {
            disk.createFolder(path);
            return path;
        });
    }

    @Override
    public void syncFolder(Path path) throws IOException {
        disk.syncFolder(path);
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        disk.rename(from, to);
    }

    @Override
    public void delete(Path path) throws IOException {
        disk.delete(path);
    }

    @Override
    public long usableBytes(Path path) throws IOException {
        return disk.usableBytes(path);
    }

    /** Java reports a full disk only in an exception's localised text, so this checks the free space instead. */
    private <T> T withRoom(int bytes, Change<T> change) throws IOException {
        for (int attempt = 0; ; attempt++) {
            try {
                return change.make();
            } catch (IOException failure) {
                giveBack(bytes);
                if (!full || attempt > STEPS) {
                    throw failure;
                }
            }
        }
    }

    private synchronized void look(long keptBytes) throws IOException {
        if (heldBytes() > keptBytes) {
            giveBack(0);
        }
        long usableWithWholeReserve = disk.usableBytes(folder) - (reserveBytes - heldBytes());
        // Hysteresis: leaving the full state takes more space than staying out of it, so that the state does not flap.
        full = usableWithWholeReserve < (full ? 6 : 4) * stepBytes;
    }

    private synchronized void giveBack(int neededBytes) throws IOException {
        if (disk.usableBytes(folder) >= stepBytes + neededBytes) {
            return;
        }
        full = true;
        long held = heldBytes();
        if (held > 0) {
            try (DiskFile reserve = disk.open(file, Access.WRITE)) {
                reserve.truncate(Math.max(0, held - stepBytes));
                // A journalling file system reuses the blocks only once it has committed their release.
                reserve.sync();
            }
        }
    }

    private long heldBytes() throws IOException {
        return disk.sizeOf(file);
    }

    private final class ReservingFile implements DiskFile {
        private final DiskFile open;

        ReservingFile(DiskFile open) {
            this.open = open;
        }

        @Override
        public long size() throws IOException {
            return open.size();
        }

        @Override
        public void read(ByteBuffer into, long position) throws IOException {
            open.read(into, position);
        }

        @Override
        public void write(ByteBuffer from, long position) throws IOException {
            int start = from.position();
            withRoom(from.remaining(), () -> {
                open.write(from.position(start), position);
                return from;
            });
        }

        @Override
        public void truncate(long size) throws IOException {
            open.truncate(size);
        }

        /** Never tried again, not even on a full disk. */
        @Override
        public void sync() throws IOException {
            open.sync();
        }

        @Override
        public void close() throws IOException {
            open.close();
        }
    }
}
