package io.tideline.broker.folder;

import io.tideline.broker.startup.StartupException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps a second node out of a data folder. The operating system releases it when the process ends, however it ends. */
final class FolderLock implements AutoCloseable {
    static final String FILE_NAME = "lock";

    /** Closing any descriptor of a file drops the process's lock on it, so a second node here must not even open it. */
    private static final Set<Path> HELD_IN_THIS_JVM = ConcurrentHashMap.newKeySet();

    private final Path realFolder;
    private final FileChannel file;

    private FolderLock(Path realFolder, FileChannel file) {
        this.realFolder = realFolder;
        this.file = file;
    }

    static FolderLock acquire(Path folder) throws IOException {
        Path realFolder = folder.toRealPath();
        if (!HELD_IN_THIS_JVM.add(realFolder)) {
            throw inUse(folder);
        }
        FileChannel file = null;
        try {
            file = FileChannel.open(realFolder.resolve(FILE_NAME), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (!tryLock(file)) {
                throw inUse(folder);
            }
            return new FolderLock(realFolder, file);
        } catch (IOException | RuntimeException failure) {
            if (file != null) {
                file.close();
            }
            HELD_IN_THIS_JVM.remove(realFolder);
            throw failure;
        }
    }

    private static boolean tryLock(FileChannel file) throws IOException {
        try {
            return file.tryLock() != null;
        } catch (OverlappingFileLockException heldByAnotherCopyOfThisClass) {
            return false;
        }
    }

    @Override
    public void close() throws IOException {
        if (file.isOpen()) {
            file.close();
            HELD_IN_THIS_JVM.remove(realFolder);
        }
    }

    private static StartupException inUse(Path folder) {
        return new StartupException(
                "Data folder %s is in use by another Tideline node: stop that node or change 'log.dirs'."
                        .formatted(folder));
    }
}
