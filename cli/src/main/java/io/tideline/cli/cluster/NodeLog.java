package io.tideline.cli.cluster;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A node's log file, and the older ones beside it. Everything that the node's process prints comes through here, so a
 * file is renamed only between two lines, and while nobody has it open. Safe for any thread.
 */
final class NodeLog {
    static final long MAX_FILE_BYTES = 10 << 20;
    static final int OLDER_FILES = 4;

    private final Path file;
    private final long maxFileBytes;
    private final PrintStream fallback;

    /** {@code fallback} gets the lines that cannot be written, as on a full disk. */
    NodeLog(Path file, long maxFileBytes, PrintStream fallback) {
        this.file = file;
        this.maxFileBytes = maxFileBytes;
        this.fallback = fallback;
    }

    /** The line has its line break. */
    synchronized void append(byte[] line) {
        try {
            long size = file.toFile().length();
            if (size > 0 && size + line.length > maxFileBytes) {
                rotate();
            }
            Files.write(file, line, CREATE, APPEND);
        } catch (IOException e) {
            fallback.writeBytes(line);
        }
    }

    /** It moves files only up to the first gap, so a rotation that fails halfway drops no more when it is repeated. */
    private void rotate() throws IOException {
        int free = 1;
        while (free < OLDER_FILES && Files.exists(older(free))) {
            free++;
        }
        for (int age = free; age > 0; age--) {
            Files.move(older(age - 1), older(age), REPLACE_EXISTING);
        }
    }

    private Path older(int age) {
        return age == 0 ? file : file.resolveSibling(file.getFileName() + "." + age);
    }
}
