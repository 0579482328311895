package io.tideline.log.journal;

import io.tideline.log.disk.BlockWriter;
import io.tideline.log.disk.Blocks;
import io.tideline.log.disk.DamageException;
import io.tideline.log.disk.Disk;
import io.tideline.log.disk.DiskFile;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.ThreadOwner;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * The journal's bytes: one pre-written file, used as a ring of frames. Overwriting blocks that the file already has
 * spares each sync a commit of the file system's own journal.
 *
 * <pre>
 * frame: generation int64, offset int64, length int32, entries, checksum int32, zeros to the block's end
 * entry: header length int32, payload length int32, header, payload
 * </pre>
 *
 * A frame starts on a fresh block, so no write touches bytes that an earlier sync covered. Its checksum is a CRC-32C of
 * the previous frame's checksum and everything in this frame before it. Calls block, and come from one thread at a
 * time.
 */
public final class JournalFile implements Closeable {
    private static final int FRAME_HEADER_BYTES = 2 * Long.BYTES + Integer.BYTES;
    private static final int STAGING_BYTES = 1 << 20;

    /** Twice the usual largest frame. */
    private static final int LOOK_AHEAD_BYTES = 16 << 20;

    /** Receives the entries of a journal, in order. They stay valid after the call. */
    public interface Replay {
        void accept(JournalEntry entry) throws IOException;
    }

    private interface Transfer {
        void run(ByteBuffer buffer, long filePosition) throws IOException;
    }

    private final ThreadOwner owner = new ThreadOwner("the journal's file");
    private final DiskFile file;
    private final long capacity;
    private final ByteBuffer staging;
    private final ByteBuffer numbers = ByteBuffer.allocate(FRAME_HEADER_BYTES);

    public JournalFile(Disk disk, Path path, long capacity) throws IOException {
        this.file = disk.open(path, Disk.Access.WRITE_BLOCKS);
        this.capacity = capacity;
        this.staging = Blocks.allocate(stagingBytes(capacity));
    }

    public static Path in(Path dataFolder) {
        return dataFolder.resolve("journal");
    }

    /** Writes an empty journal and syncs it, though not its folder. */
    public static void create(Disk disk, Path path, long capacity) throws IOException {
        ByteBuffer zeros = Blocks.allocate(stagingBytes(capacity));
        try (DiskFile file = disk.open(path, Disk.Access.WRITE_BLOCKS)) {
            for (long at = 0; at < capacity; at += zeros.capacity()) {
                file.write(zeros.clear().limit((int) Math.min(zeros.capacity(), capacity - at)), at);
            }
            file.sync();
        }
    }

    /**
     * Reads from {@code start} up to the first frame that is torn, or left over from an earlier lap or generation.
     *
     * @throws DamageException after the last good frame, if the next is known to have been synced
     */
    public static void replay(Disk disk, Path path, long capacity, JournalPosition start, Replay replay)
            throws IOException {
        if (disk.sizeOf(path) < capacity) {
            throw new DamageException(path, "is missing or cut short");
        }
        try (DiskFile file = disk.open(path, Disk.Access.WRITE)) {
            // A process that crashed may have left its last frame in a cache. Other files are about to follow it.
            file.sync();
            for (JournalPosition at = start; ; ) {
                ByteBuffer header = ByteBuffer.allocate(FRAME_HEADER_BYTES);
                acrossRing(capacity, header, at.offset(), file::read);
                int length = header.getInt(2 * Long.BYTES);
                if (!isHeaderOf(header, 0, at.generation(), at.offset())
                        || length < 0
                        || frameBytes(length) > capacity) {
                    requireNoLaterFrame(file, path, capacity, at, 0);
                    return;
                }
                ByteBuffer body = ByteBuffer.allocate(length + Integer.BYTES);
                acrossRing(capacity, body, at.offset() + FRAME_HEADER_BYTES, file::read);
                CRC32C checksum = chainedFrom(at);
                checksum.update(header);
                checksum.update(body.slice(0, length));
                if ((int) checksum.getValue() != body.getInt(length)) {
                    requireNoLaterFrame(file, path, capacity, at, length);
                    return;
                }
                for (JournalEntry entry : entriesOf(body.slice(0, length))) {
                    replay.accept(entry);
                }
                at = after(at, length, checksum);
            }
        }
    }

    /** The room that a frame takes whose entries come to {@code entryBytes}. */
    static long frameBytes(long entryBytes) {
        return Blocks.roundUp(FRAME_HEADER_BYTES + entryBytes + Integer.BYTES);
    }

    long capacity() {
        return capacity;
    }

    /** Writes one frame, syncs it, and returns the position after it. */
    JournalPosition write(JournalPosition at, List<JournalEntry> entries, int entryBytes) throws IOException {
        owner.check();
        Invariant.check(at.offset() % Blocks.BYTES == 0, "a frame would share a block with one that is synced");
        Invariant.check(
                entries.stream().mapToInt(JournalEntry::sizeInBytes).sum() == entryBytes,
                "an entry changed while it waited for the journal");
        BlockWriter out = new BlockWriter(
                staging, (blocks, offset) -> acrossRing(capacity, blocks, offset, file::write), at.offset());
        CRC32C checksum = chainedFrom(at);
        numbers.clear().putLong(at.generation()).putLong(at.offset()).putInt(entryBytes);
        put(out, checksum, numbers.flip());
        for (JournalEntry entry : entries) {
            numbers.clear()
                    .putInt(entry.header().remaining())
                    .putInt(entry.payload().remaining());
            put(out, checksum, numbers.flip());
            put(out, checksum, entry.header());
            put(out, checksum, entry.payload());
        }
        out.put(numbers.clear().putInt((int) checksum.getValue()).flip());
        out.finish();
        file.sync();
        return after(at, entryBytes, checksum);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    /** No frame is begun before the last is synced, so a bad one that has a successor was not torn by a crash. */
    private static void requireNoLaterFrame(
            DiskFile file, Path path, long capacity, JournalPosition bad, int claimedBytes) throws IOException {
        long end = bad.offset() + Math.min(capacity, Blocks.roundUp(claimedBytes) + LOOK_AHEAD_BYTES);
        ByteBuffer blocks = ByteBuffer.allocate(stagingBytes(capacity));
        for (long offset = bad.offset() + Blocks.BYTES; offset < end; offset += blocks.limit()) {
            acrossRing(
                    capacity,
                    blocks.clear().limit((int) Math.min(blocks.capacity(), end - offset)),
                    offset,
                    file::read);
            for (int at = 0; at < blocks.limit(); at += Blocks.BYTES) {
                if (isHeaderOf(blocks, at, bad.generation(), offset + at)) {
                    throw new DamageException(path, "is damaged at byte " + bad.offset() % capacity);
                }
            }
        }
    }

    private static boolean isHeaderOf(ByteBuffer bytes, int at, long generation, long offset) {
        return bytes.getLong(at) == generation && bytes.getLong(at + Long.BYTES) == offset;
    }

    private static void put(BlockWriter out, CRC32C checksum, ByteBuffer bytes) throws IOException {
        checksum.update(bytes.duplicate());
        out.put(bytes.duplicate());
    }

    private static CRC32C chainedFrom(JournalPosition previous) {
        CRC32C checksum = new CRC32C();
        checksum.update(ByteBuffer.allocate(Integer.BYTES).putInt(0, previous.checksum()));
        return checksum;
    }

    private static JournalPosition after(JournalPosition at, int entryBytes, CRC32C checksum) {
        return new JournalPosition(at.generation(), at.offset() + frameBytes(entryBytes), (int) checksum.getValue());
    }

    private static List<JournalEntry> entriesOf(ByteBuffer body) {
        List<JournalEntry> entries = new ArrayList<>();
        while (body.hasRemaining()) {
            int headerBytes = body.getInt();
            int payloadBytes = body.getInt();
            int start = body.position();
            entries.add(
                    new JournalEntry(body.slice(start, headerBytes), body.slice(start + headerBytes, payloadBytes)));
            body.position(start + headerBytes + payloadBytes);
        }
        return entries;
    }

    /** Moves the buffer's remaining bytes, in two pieces if they run past the file's end. */
    private static void acrossRing(long capacity, ByteBuffer buffer, long offset, Transfer transfer)
            throws IOException {
        long position = offset % capacity;
        int first = (int) Math.min(buffer.remaining(), capacity - position);
        transfer.run(buffer.slice(buffer.position(), first), position);
        if (first < buffer.remaining()) {
            transfer.run(buffer.slice(buffer.position() + first, buffer.remaining() - first), 0);
        }
    }

    private static int stagingBytes(long capacity) {
        return (int) Math.min(STAGING_BYTES, Blocks.roundUp(capacity / 16));
    }
}
