package io.tideline.harness.fault;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A bit that was flipped in a stopped node's file.
 *
 * @param good the byte as it was
 */
record FlippedBit(Path file, long position, int good) {

    /** Somewhere in the file's first {@code withinBytes}. */
    static FlippedBit flipBit(Path file, long withinBytes, Random random) {
        try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
            long position = random.nextLong(Math.min(withinBytes, open.length()));
            open.seek(position);
            int good = open.read();
            open.seek(position);
            open.write(good ^ (1 << random.nextInt(Byte.SIZE)));
            return new FlippedBit(file, position, good);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Does nothing if there is no such file, as when retention has taken them all. */
    static Optional<FlippedBit> flipBitInAny(Path folder, String nameEnding, Random random) {
        List<Path> files = Files.isDirectory(folder) ? filesIn(folder, name -> name.endsWith(nameEnding)) : List.of();
        // One draw however many files there are, so that the seed still chooses the faults to come.
        Random own = new Random(random.nextLong());
        return files.isEmpty()
                ? Optional.empty()
                : Optional.of(flipBit(files.get(own.nextInt(files.size())), Long.MAX_VALUE, own));
    }

    /** In the first entry, since a log that is being written ends in zeros that nobody reads. */
    static void flipBitInRatisLog(Path folder, Random random) {
        flipBit(filesIn(folder, name -> name.startsWith("log_")).get(0), 40, random);
    }

    /** Whether the byte has been put right, or has gone with its file: a compacted segment is repaired by replacing it. */
    boolean isGone() {
        try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "r")) {
            open.seek(position);
            int now = open.read();
            return now == good || now < 0;
        } catch (FileNotFoundException removed) {
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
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
