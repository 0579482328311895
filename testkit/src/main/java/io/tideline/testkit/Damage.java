package io.tideline.testkit;

import io.netty.buffer.Unpooled;
import io.tideline.log.format.Stored;
import io.tideline.log.journal.JournalFile;
import io.tideline.protocol.record.RecordBatch;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A place in a node's files at which {@link TestCluster#corrupt} inverts a byte. */
public final class Damage {
    /** No lookup reads the first, which is for the segment's start. */
    private static final int SECOND_INDEX_ENTRY_AT = 24;

    /** Past a frame's header, which stays intact. */
    private static final int FIRST_JOURNAL_ENTRY_AT = 20;

    /** Past the file's header and the first entry's length. */
    private static final int FIRST_METADATA_ENTRY_AT = 12;

    private static final int MAX_ATTEMPTS = 5;

    private interface Finder {
        List<Spot> in(Path dataFolder) throws IOException;
    }

    private record Spot(Path file, long position) {}

    private final String name;
    private final String advice;
    private final Finder finder;

    private Damage(String name, String advice, Finder finder) {
        this.name = name;
        this.advice = advice;
        this.finder = finder;
    }

    /**
     * The first batch of a partition that has records. Recent records reach a segment when their node stops, if not
     * before.
     */
    public static Damage segment(String topic, int partition) {
        return new Damage(
                "a segment of " + topic + "-" + partition,
                "write to a partition that it holds, and stop the node so that the records reach a segment",
                folder -> firstRecords(replicaFiles(folder, topic, partition, ".log")));
    }

    /** An entry of a partition's index that a read from the start meets. It takes more than 32 KiB of records. */
    public static Damage index(String topic, int partition) {
        return new Damage(
                "an index of " + topic + "-" + partition,
                "write more than 32 KiB to a partition that it holds, and stop the node",
                folder -> first(replicaFiles(folder, topic, partition, ".index"), SECOND_INDEX_ENTRY_AT));
    }

    /** Both copies of the checkpoint, without which a node can use none of its records. */
    public static Damage checkpoint() {
        return new Damage(
                "the checkpoint",
                "start the node once",
                folder -> Stream.of("checkpoint", "checkpoint.copy")
                        .flatMap(copy -> first(List.of(folder.resolve(copy)), Integer.BYTES).stream())
                        .toList());
    }

    /** The first change that the next start would replay. A node that was stopped cleanly has none. */
    public static Damage journal() {
        return new Damage(
                "the journal",
                "write to the node and kill it, as a clean stop empties the journal",
                Damage::firstFrame);
    }

    /** The first entry in the newest file of a voter's Ratis log. */
    public static Damage metadataLog() {
        return new Damage(
                "the metadata log",
                "choose a voter",
                folder -> first(
                        filesUnder(
                                folder.resolve("quorum"), file -> nameOf(file).startsWith("log_inprogress_")),
                        FIRST_METADATA_ENTRY_AT));
    }

    @Override
    public String toString() {
        return name;
    }

    /** A running node's cleaner may take a file away before it is reached, and then the search begins again. */
    void inflict(int node, Path dataFolder) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                invert(node, dataFolder);
                return;
            } catch (NoSuchFileException gone) {
                if (attempt == MAX_ATTEMPTS) {
                    throw gone;
                }
            }
        }
    }

    private void invert(int node, Path dataFolder) throws IOException {
        List<Spot> spots = finder.in(dataFolder);
        if (spots.isEmpty()) {
            throw new IllegalStateException(
                    "Cannot corrupt %s on node %s, which has nothing there: %s.".formatted(name, node, advice));
        }
        for (Spot spot : spots) {
            try (FileChannel file = FileChannel.open(spot.file(), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
                ByteBuffer good = ByteBuffer.allocate(1);
                file.read(good, spot.position());
                file.write(ByteBuffer.wrap(new byte[] {(byte) ~good.get(0)}), spot.position());
            }
        }
    }

    /** Compaction leaves empty batches, and for a moment two files of one segment, either of which may be the one in use. */
    private static List<Spot> firstRecords(List<Path> segments) throws IOException {
        List<Spot> spots = new ArrayList<>();
        for (Path segment : segments) {
            if (!spots.isEmpty()
                    && !baseOffsetOf(segment).equals(baseOffsetOf(spots.get(0).file()))) {
                break;
            }
            firstRecordIn(segment).ifPresent(position -> spots.add(new Spot(segment, position)));
        }
        return spots;
    }

    private static OptionalLong firstRecordIn(Path segment) throws IOException {
        byte[] header = new byte[RecordBatch.HEADER_BYTES];
        RecordBatch batch = RecordBatch.at(Unpooled.wrappedBuffer(header), 0);
        try (FileChannel file = FileChannel.open(segment)) {
            for (long position = 0; position + header.length < file.size(); position += batch.sizeInBytes()) {
                file.read(ByteBuffer.wrap(header), position);
                if (batch.recordCount() != 0) {
                    return OptionalLong.of(position + header.length);
                }
                if (batch.sizeInBytes() < header.length) {
                    break;
                }
            }
        }
        return OptionalLong.empty();
    }

    private static String baseOffsetOf(Path segment) {
        return nameOf(segment).substring(0, nameOf(segment).indexOf('.'));
    }

    private static List<Spot> firstFrame(Path folder) throws IOException {
        if (!Files.exists(folder.resolve("checkpoint"))) {
            return List.of();
        }
        byte[] stored = Files.readAllBytes(folder.resolve("checkpoint"));
        Stored.Checkpoint checkpoint =
                Stored.Checkpoint.parseFrom(ByteBuffer.wrap(stored).position(Integer.BYTES));
        long position = checkpoint.getJournalOffset() % checkpoint.getJournalBytes();
        Path journal = JournalFile.in(folder);
        try (RandomAccessFile file = new RandomAccessFile(journal.toFile(), "r")) {
            file.seek(position);
            boolean isFrame = file.readLong() == checkpoint.getJournalGeneration()
                    && file.readLong() == checkpoint.getJournalOffset();
            return isFrame ? List.of(new Spot(journal, position + FIRST_JOURNAL_ENTRY_AT)) : List.of();
        }
    }

    private static List<Path> replicaFiles(Path folder, String topic, int partition, String suffix) throws IOException {
        return filesUnder(
                folder.resolve("topics"),
                file -> nameOf(file).endsWith(suffix)
                        && nameOf(file.resolve("..").normalize()).endsWith("-" + partition)
                        && nameOf(file.resolve("../..").normalize()).equals(topic));
    }

    private static List<Path> filesUnder(Path folder, Predicate<Path> wanted) throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(wanted).sorted().toList();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private static List<Spot> first(List<Path> files, long position) {
        return files.stream()
                .filter(file -> file.toFile().length() > position)
                .limit(1)
                .map(file -> new Spot(file, position))
                .toList();
    }

    private static String nameOf(Path path) {
        return String.valueOf(path.getFileName());
    }
}
