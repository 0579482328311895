package io.tideline.log.store;

import io.tideline.log.disk.Disk;
import io.tideline.log.disk.DiskProgress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Files that recovery could not use. They are kept in {@code damaged/<n>/} until every replica here is in sync again.
 */
final class Quarantine {
    private final Disk disk;
    private final Path dataFolder;
    private final Path root;

    Quarantine(Disk disk, Path dataFolder) {
        this.disk = disk;
        this.dataFolder = dataFolder;
        this.root = dataFolder.resolve("damaged");
    }

    boolean isEmpty() {
        return !disk.exists(root);
    }

    /** Moves those of the paths that exist, and returns where to. */
    Path take(List<Path> paths) throws IOException {
        int number = 1;
        while (disk.exists(root.resolve(Integer.toString(number)))) {
            number++;
        }
        Path folder = root.resolve(Integer.toString(number));
        disk.createFolder(folder);
        disk.syncFolder(root);
        disk.syncFolder(dataFolder);
        for (Path path : paths) {
            if (disk.exists(path)) {
                disk.rename(path, folder.resolve(path.getFileName()));
            }
        }
        disk.syncFolder(folder);
        disk.syncFolder(dataFolder);
        return folder;
    }

    void discard(DiskProgress progress) throws IOException {
        deleteTree(root, progress);
    }

    private void deleteTree(Path path, DiskProgress progress) throws IOException {
        for (Path child : disk.list(path)) {
            deleteTree(child, progress);
        }
        disk.delete(path);
        progress.step();
    }
}
