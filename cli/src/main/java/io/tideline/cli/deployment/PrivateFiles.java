package io.tideline.cli.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes files that only their owner can read, from the moment they exist. Closing it before {@link #commit} deletes
 * all that it created, and leaves the files that were to be replaced as they were.
 */
final class PrivateFiles implements Closeable {
    static final FileAttribute<?> OWNER_ONLY = permissions("rw-------");

    private final Deque<Path> made = new ArrayDeque<>();
    private final Map<Path, Path> draftsByTarget = new LinkedHashMap<>();

    /** Fails if the file exists. */
    void create(Path file, String text) throws IOException {
        createFolder(file.toAbsolutePath().getParent());
        try (FileChannel channel = FileChannel.open(file, Set.of(CREATE_NEW, WRITE), OWNER_ONLY)) {
            made.push(file);
            ByteBuffer bytes = ByteBuffer.wrap(text.getBytes(UTF_8));
            while (bytes.hasRemaining()) {
                channel.write(bytes);
            }
            channel.force(true);
        }
    }

    void create(Path folder, Map<String, String> textsByName) throws IOException {
        for (Map.Entry<String, String> file : textsByName.entrySet()) {
            create(folder.resolve(file.getKey()), file.getValue());
        }
    }

    /** Takes effect atomically at the commit, so that a node which is watching the file never reads half of it. */
    void replace(Path file, String text) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + ".new");
        Files.deleteIfExists(draft);
        create(draft, text);
        draftsByTarget.put(file, draft);
    }

    void commit() throws IOException {
        for (Map.Entry<Path, Path> change : draftsByTarget.entrySet()) {
            Files.move(change.getValue(), change.getKey(), ATOMIC_MOVE);
        }
        made.clear();
    }

    @Override
    public void close() throws IOException {
        while (!made.isEmpty()) {
            Files.deleteIfExists(made.pop());
        }
    }

    private void createFolder(@Nullable Path folder) throws IOException {
        if (folder != null && !Files.isDirectory(folder)) {
            createFolder(folder.getParent());
            made.push(Files.createDirectory(folder, permissions("rwx------")));
        }
    }

    private static FileAttribute<?> permissions(String mode) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode));
    }
}
