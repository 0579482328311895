package io.tideline.broker.upgrade;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** A data folder as one file, less what a backup may leave out. The second compression takes the journal's zeros to nothing. */
final class Archive {
    private static final byte[] ZEROS = new byte[64 << 10];

    private Archive() {}

    static void pack(Path folder, Path archive) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(new GZIPOutputStream(Files.newOutputStream(archive)));
                Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.skip(1).filter(Archive::isNeeded).sorted().toList()) {
                zip.putNextEntry(new ZipEntry(folder.relativize(file) + (Files.isDirectory(file) ? "/" : "")));
                if (!Files.isDirectory(file)) {
                    Files.copy(file, zip);
                }
            }
        }
    }

    static void unpack(Path archive, Path folder) throws IOException {
        Files.createDirectories(folder);
        try (ZipInputStream zip = new ZipInputStream(new GZIPInputStream(Files.newInputStream(archive)))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                if (entry.isDirectory()) {
                    Files.createDirectories(folder.resolve(entry.getName()));
                } else {
                    writeSparsely(zip, folder.resolve(entry.getName()));
                }
            }
        }
    }

    static boolean isNeeded(Path file) {
        return !file.endsWith("tideline.reserve") && !file.endsWith("lock");
    }

    private static void writeSparsely(ZipInputStream zip, Path file) throws IOException {
        byte[] block = new byte[ZEROS.length];
        try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
            long size = 0;
            for (int read = zip.readNBytes(block, 0, block.length);
                    read > 0;
                    read = zip.readNBytes(block, 0, block.length)) {
                if (!Arrays.equals(block, 0, read, ZEROS, 0, read)) {
                    out.seek(size);
                    out.write(block, 0, read);
                }
                size += read;
            }
            out.setLength(size);
        }
    }
}
