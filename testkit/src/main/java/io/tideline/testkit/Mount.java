package io.tideline.testkit;

import io.tideline.log.disk.Disk;
import io.tideline.log.disk.DiskFile;
import io.tideline.log.disk.LocalDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;

/** A {@link Drive} as one run of a node sees it: it can hang, and is taken away when the run is killed. */
final class Mount implements Disk {
    private final Disk files = LocalDisk.plain();
    private final Drive drive;
    private final Runnable awaitDevice;
    private volatile boolean detached;

    /** {@code awaitDevice} blocks for as long as the disk is to give no answer. */
    Mount(Drive drive, Runnable awaitDevice) {
        this.drive = drive;
        this.awaitDevice = awaitDevice;
    }

    /** From now on nothing is reported as done, so nothing more is acknowledged. */
    void detach() {
        detached = true;
    }

    @Override
    public DiskFile open(Path path, Access access) throws IOException {
        requireAttached();
        return new MountedFile(drive.inode(path), files.open(path, access.onlyReads() ? Access.READ : Access.WRITE));
    }

    @Override
    public boolean exists(Path path) {
        return files.exists(path);
    }

    @Override
    public List<Path> list(Path folder) throws IOException {
        return files.list(folder);
    }

    @Override
    public void createFolder(Path folder) throws IOException {
        requireAttached();
        files.createFolder(folder);
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        awaitAnswer();
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        requireAttached();
        drive.rename(from, to);
    }

    @Override
    public void delete(Path path) throws IOException {
        requireAttached();
        drive.delete(path);
    }

    @Override
    public long usableBytes(Path folder) {
        return drive.freeBytes();
    }

    private void awaitAnswer() throws IOException {
        awaitDevice.run();
        requireAttached();
    }

    private void requireAttached() throws IOException {
        if (detached) {
            throw new IOException("the test has killed this node");
        }
    }

    /** Writes land in the cache even while the device hangs, which is what a kill keeps and a power cut drops. */
    private final class MountedFile implements DiskFile {
        private final Drive.Inode inode;
        private final DiskFile file;

        MountedFile(Drive.Inode inode, DiskFile file) {
            this.inode = inode;
            this.file = file;
        }

        @Override
        public long size() throws IOException {
            return file.size();
        }

        @Override
        public void read(ByteBuffer into, long position) throws IOException {
            awaitAnswer();
            file.read(into, position);
        }

        @Override
        public void write(ByteBuffer from, long position) throws IOException {
            requireAttached();
            drive.write(inode, file, from, position);
            awaitAnswer();
        }

        @Override
        public void truncate(long size) throws IOException {
            requireAttached();
            drive.truncate(inode, file, size);
            awaitAnswer();
        }

        @Override
        public void sync() throws IOException {
            awaitAnswer();
            drive.sync(inode);
        }

        @Override
        public void close() throws IOException {
            file.close();
        }
    }
}
