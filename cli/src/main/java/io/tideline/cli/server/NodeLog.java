package io.tideline.cli.server;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * A node's log file, and the older ones beside it. The node appends its events, and its parent what the JVM prints. Each
 * opens the file for one line at a time, so either may rotate it. Safe for any thread.
 */
public final class NodeLog {
    public static final long MAX_FILE_BYTES = 10 << 20;
    static final int OLDER_FILES = 4;

    private final Path file;
    private final long maxFileBytes;
    private final PrintStream fallback;

    /** {@code fallback} gets the lines that cannot be written, as on a full disk. */
    public NodeLog(Path file, long maxFileBytes, PrintStream fallback) {
        this.file = file;
        this.maxFileBytes = maxFileBytes;
        this.fallback = fallback;
    }

    /** The line must include its line break. */
    public synchronized void append(byte[] line) {
        try {
            if (lacksRoomFor(line)) {
                try (FileChannel full = FileChannel.open(file, WRITE)) {
                    full.lock();
                    // The other process may have rotated it while this one waited for the lock.
                    if (lacksRoomFor(line)) {
                        rotate();
                    }
                }
            }
            Files.write(file, line, CREATE, APPEND);
        } catch (IOException e) {
            fallback.writeBytes(line);
        }
    }

    /** A stream that treats each write as one line. */
    OutputStream asStream() {
        return new OutputStream() {
            @Override
            public void write(int oneByte) {
                append(new byte[] {(byte) oneByte});
            }

            @Override
            public void write(byte[] bytes, int offset, int length) {
                append(Arrays.copyOfRange(bytes, offset, offset + length));
            }
        };
    }

    private boolean lacksRoomFor(byte[] line) {
        long size = file.toFile().length();
        return size > 0 && size + line.length > maxFileBytes;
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
