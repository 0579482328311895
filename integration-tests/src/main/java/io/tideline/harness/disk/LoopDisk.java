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

    private static final String FILLER = "filler";

    private final String image;
    private final Path mountPoint;
    private boolean hung;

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
        Programs.run("xfs_io", "-x", "-c", "shutdown", ownMount());
    }

    /** Has every write wait until {@link #heal()}. */
    public void hang() {
        Programs.run("fsfreeze", "--freeze", ownMount());
        hung = true;
    }

    /** Takes all the free space, as another program might. */
    public void fill() {
        // The call fails, as it asks for more than there is, but keeps what it got.
        Programs.run("sh", "-c", "fallocate --length " + SIZE + " \"$0\" || true", ownMount() + "/" + FILLER);
    }

    public void heal() {
        if (hung) {
            Programs.run("fsfreeze", "--unfreeze", ownMount());
            hung = false;
        }
        Programs.run("rm", "-f", mountPoint.resolve(FILLER).toString());
    }

    /** Mounts the disk afresh, with what survived. No process may have a file open on it. */
    public void restorePower() {
        Programs.run("umount", mountPoint.toString());
        mount();
    }

    /** On a bare folder these faults would strike the file system around it, which is the machine's own. */
    private String ownMount() {
        String device =
                Programs.run("findmnt", "--noheadings", "--output", "SOURCE", "--mountpoint", mountPoint.toString());
        if (!Programs.run("losetup", "--associated", image).startsWith(device + ":")) {
            throw new IllegalStateException(mountPoint + " is mounted from " + device + ", not from " + image);
        }
        return mountPoint.toString();
    }

    private void mount() {
        Programs.run("mount", "-t", "ext4", "-o", "loop", image, mountPoint.toString());
    }
}
