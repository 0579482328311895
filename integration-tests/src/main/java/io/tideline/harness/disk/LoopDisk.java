package io.tideline.harness.disk;

import io.tideline.harness.process.Programs;
import io.tideline.harness.process.Workspace;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An ext4 file system in an image file, which can lose power as a real disk does.
 *
 * <p>Killing a process leaves its writes in the page cache, and so says nothing about fsync. Shutting the file system
 * down without flushing its log drops whatever was not synced. The workspace unmounts the disk and deletes the image.
 */
public final class LoopDisk {
    /** The image is sparse, so room that is not used costs nothing. */
    private static final String SIZE = "2G";

    private final String image;
    private final Path mountPoint;

    private LoopDisk(String image, Path mountPoint) {
        this.image = image;
        this.mountPoint = mountPoint;
    }

    /** What this machine lacks to make such disks, if anything. */
    public static Optional<String> missingPrerequisite() {
        if (!Programs.run("id", "-u").equals("0")) {
            return Optional.of("mounting a disk image needs root");
        }
        if (!Path.of("/dev/loop-control").toFile().exists()) {
            return Optional.of("this machine has no loop devices");
        }
        return Stream.of("mkfs.ext4", "xfs_io")
                .filter(program -> !Programs.isInstalled(program))
                .findFirst()
                .map(program -> program + " is not installed (Debian's e2fsprogs and xfsprogs are needed)");
    }

    public static LoopDisk create(Workspace workspace, String name) {
        String image = workspace.folder("images").resolve(name + ".ext4").toString();
        Programs.run("truncate", "--size", SIZE, image);
        Programs.run("mkfs.ext4", "-q", "-b", "4096", image);
        LoopDisk disk = new LoopDisk(image, workspace.mountPoint(name));
        disk.mount();
        return disk;
    }

    public Path mountPoint() {
        return mountPoint;
    }

    /** Makes everything written so far durable. */
    public void sync() {
        Programs.run("sync", "--file-system", mountPoint.toString());
    }

    /** Issues {@code EXT4_IOC_SHUTDOWN} with no log flush. All I/O fails from here until {@link #restorePower()}. */
    public void cutPower() {
        // On a bare folder the call would shut down the file system around it, which is the machine's own.
        String device =
                Programs.run("findmnt", "--noheadings", "--output", "SOURCE", "--mountpoint", mountPoint.toString());
        if (!Programs.run("losetup", "--associated", image).startsWith(device + ":")) {
            throw new IllegalStateException(mountPoint + " is mounted from " + device + ", not from " + image);
        }
        Programs.run("xfs_io", "-x", "-c", "shutdown", mountPoint.toString());
    }

    /** Mounts the disk afresh, with what survived. No process may have a file open on it. */
    public void restorePower() {
        Programs.run("umount", mountPoint.toString());
        mount();
    }

    private void mount() {
        Programs.run("mount", "-t", "ext4", "-o", "loop", image, mountPoint.toString());
    }
}
