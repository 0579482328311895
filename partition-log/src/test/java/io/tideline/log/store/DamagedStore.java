package io.tideline.log.store;

import static io.tideline.log.store.Specimen.STORE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.netty.buffer.ByteBuf;
import io.tideline.log.disk.DamageException;
import io.tideline.log.fake.Batches;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.fake.TestStore;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.TimestampedOffset;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * A copy of the {@link Specimen} that has been harmed as a fuzzer's input says, and then opened. The harm is what a disk
 * or an operator can do. It forges no checksum, because a store cannot tell a forgery from what it wrote.
 */
final class DamagedStore {
    private static final int HARM_BYTES = 8;
    private static final int MAX_HARMS = 4;
    private static final int SECTOR_BYTES = 512;

    private enum Harm {
        FLIP_BIT,
        FILL_BYTES,
        FILL_SECTORS,
        MISPLACE_SECTORS,
        RESIZE,
        REPLACE,
        DELETE
    }

    /** The files as the harm left them, before recovery. */
    final MemoryDisk damaged = STORE.disk.backUp();

    final MemoryDisk disk;
    final TestStore node;

    DamagedStore(List<Path> files, byte[] input) {
        ByteBuffer in = ByteBuffer.wrap(input);
        for (int i = 0; i < MAX_HARMS && in.remaining() >= HARM_BYTES; i++) {
            harm(files, in);
        }
        disk = damaged.backUp();
        node = TestStore.open(disk, LastRun.Ending.UNCLEAN, new Random(2));
    }

    static void forSeededInputs(Consumer<byte[]> target) {
        for (int seed = 0; seed < Integer.getInteger("seeds", 150); seed++) {
            Random random = new Random(seed);
            byte[] input = new byte[HARM_BYTES * (seed % (MAX_HARMS + 1))];
            random.nextBytes(input);
            assertDoesNotThrow(() -> target.accept(input), "seed " + seed);
        }
    }

    boolean isIntact(Path file) {
        return damaged.exists(file) && Arrays.equals(damaged.bytesOf(file), STORE.disk.bytesOf(file));
    }

    /** Asserts that the logs have the expected extent and give no wrong answer, and counts the reads that met damage. */
    int failedReads(Map<ReplicaName, List<RecordBatch>> expected) {
        assertThat(node.store.logs().stream().map(ReplicaLog::name))
                .containsExactlyInAnyOrderElementsOf(expected.keySet());
        int failed = 0;
        for (ReplicaLog log : node.store.logs()) {
            List<RecordBatch> batches = expected.get(log.name());
            assertThat(log.state().endOffset())
                    .isEqualTo(batches.get(batches.size() - 1).endOffset());
            log.advanceHighWatermark(log.state().endOffset());
            failed += failedLookupsByTime(log, batches) + failedReadsByOffset(log, batches);
        }
        return failed;
    }

    void assertStillWorks() {
        node.store.create(Batches.orders(9));
        for (ReplicaLog log : node.store.logs()) {
            Batches.append(log, Integer.MAX_VALUE, Batches.of("afterwards"));
        }
        node.checkpoint();
        assertThat(node.failures).isEmpty();
        assertThat(node.store.logs())
                .allMatch(log -> log.durableEnd() == log.state().endOffset());
        // Closing gives back the memory off the heap, of which a long run would otherwise use up all.
        assertDoesNotThrow(node.store::close);
    }

    private int failedReadsByOffset(ReplicaLog log, List<RecordBatch> batches) {
        int failed = 0;
        for (int next = 0; next < batches.size(); ) {
            ReadRange range =
                    new ReadRange(batches.get(next).endOffset() - 1, log.state().endOffset(), 20_000, true);
            Optional<Records> read = unlessDamaged((then, otherwise) -> log.readDisk(range, then, otherwise));
            if (read.isEmpty()) {
                failed++;
                next++;
                continue;
            }
            ByteBuf bytes = read.get().bytes();
            do {
                ByteBuf written = batches.get(next++).bytes();
                assertThat(bytes.readSlice(written.readableBytes()))
                        .as("read of %s", range)
                        .isEqualTo(written);
            } while (bytes.isReadable());
            assertThat(read.get().endOffset()).isEqualTo(batches.get(next - 1).endOffset());
            bytes.release();
        }
        return failed;
    }

    private int failedLookupsByTime(ReplicaLog log, List<RecordBatch> batches) {
        int failed = 0;
        for (int i = batches.size() - 1; i >= 0; i -= 5) {
            long timestamp = batches.get(i).maxTimestamp();
            Optional<TimestampedOffset> first = batches.stream()
                    .flatMap(batch -> batch.firstAtOrAfter(timestamp, 0).stream())
                    .findFirst();
            Optional<Optional<TimestampedOffset>> found =
                    unlessDamaged((then, otherwise) -> log.findByTime(timestamp, then, otherwise));
            found.ifPresent(answer ->
                    assertThat(answer).as("lookup of time %d", timestamp).isEqualTo(first));
            failed += found.isEmpty() ? 1 : 0;
        }
        return failed;
    }

    private <T> Optional<T> unlessDamaged(BiConsumer<Consumer<T>, Consumer<IOException>> read) {
        List<T> results = new ArrayList<>();
        List<IOException> refusals = new ArrayList<>();
        read.accept(results::add, refusals::add);
        node.settle();
        assertThat(node.failures).isEmpty();
        assertThat(refusals).hasSize(1 - results.size()).allMatch(DamageException.class::isInstance);
        return results.stream().findFirst();
    }

    private void harm(List<Path> files, ByteBuffer in) {
        Harm harm = pick(List.of(Harm.values()), in.get());
        Path file = pick(files, in.get());
        int landmark = pick(STORE.landmarks(file), in.get());
        int distance = Short.toUnsignedInt(in.getShort());
        int length = 1 + Byte.toUnsignedInt(in.get()) % 16;
        byte value = in.get();
        byte[] other = STORE.disk.bytesOf(pick(files, in.get()));
        if (!damaged.exists(file) || damaged.bytesOf(file).length == 0) {
            return;
        }
        byte[] bytes = damaged.bytesOf(file);
        int at = (landmark + (distance % 2 == 0 ? distance / 2 % RecordBatch.HEADER_BYTES : distance / 2))
                % bytes.length;
        int sector = at - at % SECTOR_BYTES;
        int sectorsEnd = Math.min(bytes.length, sector + length * SECTOR_BYTES);
        switch (harm) {
            case FLIP_BIT -> bytes[at] ^= (byte) (1 << (value & 7));
            case FILL_BYTES -> Arrays.fill(bytes, at, Math.min(bytes.length, at + length), value);
            case FILL_SECTORS -> Arrays.fill(bytes, sector, sectorsEnd, value);
            case MISPLACE_SECTORS -> {
                int from = Byte.toUnsignedInt(value) % (1 + other.length / SECTOR_BYTES) * SECTOR_BYTES;
                System.arraycopy(other, from, bytes, sector, Math.min(sectorsEnd - sector, other.length - from));
            }
            case RESIZE -> bytes = Arrays.copyOf(bytes, value % 4 == 0 ? bytes.length + at : at);
            case REPLACE -> bytes = other;
            case DELETE -> {
                damaged.lose(file);
                return;
            }
        }
        damaged.overwrite(file, bytes);
    }

    private static <T> T pick(List<T> choices, byte choice) {
        return choices.get(Byte.toUnsignedInt(choice) % choices.size());
    }
}
