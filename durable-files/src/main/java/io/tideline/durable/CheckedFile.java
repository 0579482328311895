package io.tideline.durable;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/** A durable file that ends with a CRC-32C of its content, so that damage is never read as data. */
public final class CheckedFile {
    private CheckedFile() {}

    /** Reads a file's content, which has been checked. It must not read on to the end, where the checksum is. */
    public interface Reader<T> {
        T readFrom(InputStream in) throws IOException;
    }

    public static void write(Path file, DurableFiles.Content content) throws IOException {
        DurableFiles.replace(file, out -> {
            CheckedOutputStream checked = new CheckedOutputStream(out, new CRC32C());
            content.writeTo(checked);
            new DataOutputStream(out).writeInt((int) checked.getChecksum().getValue());
        });
    }

    /** Goes through the file twice, so that a damaged length can never drive an allocation. */
    public static <T> T read(Path file, Reader<T> reader) throws IOException {
        verify(file);
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
            return reader.readFrom(in);
        }
    }

    private static void verify(Path file) throws IOException {
        long contentBytes = Files.size(file) - Integer.BYTES;
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
            CheckedInputStream checked = new CheckedInputStream(in, new CRC32C());
            checked.skipNBytes(contentBytes);
            if (contentBytes <= 0
                    || new DataInputStream(in).readInt()
                            != (int) checked.getChecksum().getValue()) {
                throw new IOException(file + " does not match its checksum");
            }
        }
    }
}
