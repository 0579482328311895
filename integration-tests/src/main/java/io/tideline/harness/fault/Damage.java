package io.tideline.harness.fault;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Flips bits in a stopped node's files. */
final class Damage {
    private Damage() {}

    /** Somewhere in the file's first {@code withinBytes}. */
    static void flipBit(Path file, long withinBytes, Random random) {
        try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
            long position = random.nextLong(Math.min(withinBytes, open.length()));
            open.seek(position);
            int flipped = open.read() ^ (1 << random.nextInt(Byte.SIZE));
            open.seek(position);
            open.write(flipped);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void flipBitInAny(Path folder, String nameEnding, Random random) {
        List<Path> files = filesIn(folder, name -> name.endsWith(nameEnding));
        flipBit(files.get(random.nextInt(files.size())), Long.MAX_VALUE, random);
    }

    /** In the first entry, since a log that is being written ends in zeros that nobody reads. */
    static void flipBitInRatisLog(Path folder, Random random) {
        flipBit(filesIn(folder, name -> name.startsWith("log_")).get(0), 40, random);
    }

    private static List<Path> filesIn(Path folder, Predicate<String> name) {
        try (Stream<Path> tree = Files.walk(folder)) {
            return tree.filter(file -> name.test(file.getFileName().toString())
                            && file.toFile().length() > 0)
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
