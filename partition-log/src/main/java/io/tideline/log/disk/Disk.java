package io.tideline.log.disk;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Files and folders. Nothing is durable until its file, and for a name its folder, has been synced. */
public interface Disk {
    enum Access {
        READ,
        /** Reads at any position, past the page cache where it can. */
        READ_THROUGH,
        /** Reads and writes at any position. Creates the file if need be. */
        WRITE,
        /** Writes whole {@link Blocks} from aligned memory, past the page cache where it can. Creates the file. */
        WRITE_BLOCKS;

        public boolean onlyReads() {
            return this == READ || this == READ_THROUGH;
        }
    }

    DiskFile open(Path file, Access access) throws IOException;

    boolean exists(Path path);

    /** A folder's entries; none if there is no such folder. */
    List<Path> list(Path folder) throws IOException;

    /** Creates a folder and any of its parents that are missing. */
    void createFolder(Path folder) throws IOException;

    void syncFolder(Path folder) throws IOException;

    /** Renames a file or a folder atomically, over any file at {@code to}. */
    void rename(Path from, Path to) throws IOException;

    /** Deletes a file or an empty folder, if it is there. */
    void delete(Path path) throws IOException;

    /** How much more can be written to the file system that holds a folder. */
    long usableBytes(Path folder) throws IOException;

    /** A file's size; 0 if there is no such file. */
    default long sizeOf(Path path) throws IOException {
        if (!exists(path)) {
            return 0;
        }
        try (DiskFile file = open(path, Access.READ)) {
            return file.size();
        }
    }
}
