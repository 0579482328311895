package io.tideline.metadata.quorum;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Cuts a half-written entry off the open segment of the Ratis log.
 *
 * <p>Ratis writes into a file that it has filled with zeros, so a power cut can leave an entry of which some sectors are
 * still zero. It was never synced, hence never acknowledged, yet Ratis refuses to start on it; and its lenient mode
 * would also drop committed entries after damage in the middle. So an entry is cut only if it shows those zeros and no
 * intact entry follows.
 *
 * <p>A segment is an 8-byte header, then for each entry a varint length, the entry, and a CRC-32C of those two.
 */
final class TornTail {
    private static final Logger LOG = LoggerFactory.getLogger(TornTail.class);
    private static final byte[] HEADER = "RaftLog1".getBytes(StandardCharsets.US_ASCII);
    private static final int SECTOR_BYTES = 512;
    private static final int MAX_LENGTH_BYTES = 4;

    /** Every entry opens with the protobuf tag of its term, which spares most positions a checksum. */
    private static final byte FIRST_TAG = 0x08;

    private final byte[] bytes;

    private TornTail(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Leaves an intact segment as it is, and a damaged one too, for which it throws. */
    static void cut(Path segment) throws IOException {
        TornTail scan = new TornTail(Files.readAllBytes(segment));
        int intactEnd = scan.undamagedEnd(segment);
        if (scan.isZero(intactEnd, scan.bytes.length)) {
            return;
        }
        try (FileChannel file = FileChannel.open(segment, StandardOpenOption.WRITE)) {
            file.truncate(intactEnd).force(true);
        }
        LOG.info("Dropped a half-written entry from the end of the metadata log, at byte {} of {}", intactEnd, segment);
    }

    /** The entries that {@link #cut} would leave, read without changing the file. */
    static List<ByteBuffer> entriesOf(Path segment) throws IOException {
        TornTail scan = new TornTail(Files.readAllBytes(segment));
        int end = scan.undamagedEnd(segment);
        List<ByteBuffer> entries = new ArrayList<>();
        for (int position = HEADER.length; position < end; ) {
            Extent entry = scan.extentAt(position);
            entries.add(ByteBuffer.wrap(scan.bytes, entry.body(), entry.end() - Integer.BYTES - entry.body()));
            position = entry.end();
        }
        return entries;
    }

    private int undamagedEnd(Path segment) throws IOException {
        int end = intactEnd();
        if (!isZero(end, bytes.length) && (!isPartlyUnwritten(end) || hasIntactEntryAfter(end))) {
            throw new IOException(segment.getFileName() + " is damaged at byte " + end);
        }
        return end;
    }

    private int intactEnd() {
        if (bytes.length < HEADER.length || !Arrays.equals(bytes, 0, HEADER.length, HEADER, 0, HEADER.length)) {
            return 0;
        }
        int position = HEADER.length;
        while (isIntactEntry(position)) {
            position = extentAt(position).end();
        }
        return position;
    }

    private boolean hasIntactEntryAfter(int position) {
        return IntStream.range(position + 1, bytes.length).anyMatch(this::isIntactEntry);
    }

    private boolean isIntactEntry(int position) {
        Extent entry = extentAt(position);
        if (entry.end() > bytes.length || bytes[entry.body()] != FIRST_TAG) {
            return false;
        }
        int checksumAt = entry.end() - Integer.BYTES;
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, position, checksumAt - position);
        return ByteBuffer.wrap(bytes).getInt(checksumAt) == (int) checksum.getValue();
    }

    /** Whether the file ends within the entry, or turns to zeros within it, for good or for a sector. */
    private boolean isPartlyUnwritten(int position) {
        int end = position == 0 ? HEADER.length : extentAt(position).end();
        if (end > bytes.length || isZero(end - 1, bytes.length)) {
            return true;
        }
        for (int from = position; from < end; from = nextSector(from)) {
            if (isZero(from, Math.min(nextSector(from), bytes.length))) {
                return true;
            }
        }
        return false;
    }

    /** Where an entry at this position would lie, going by its length alone. */
    private Extent extentAt(int position) {
        int length = 0;
        for (int i = 0; i < MAX_LENGTH_BYTES && position + i < bytes.length; i++) {
            byte next = bytes[position + i];
            length |= (next & 0x7f) << (7 * i);
            if (next >= 0) {
                int body = position + i + 1;
                return new Extent(body, body + length + Integer.BYTES);
            }
        }
        return new Extent(position, position + MAX_LENGTH_BYTES);
    }

    private boolean isZero(int from, int toExclusive) {
        return IntStream.range(from, toExclusive).allMatch(i -> bytes[i] == 0);
    }

    private static int nextSector(int position) {
        return (position / SECTOR_BYTES + 1) * SECTOR_BYTES;
    }

    private record Extent(int body, int end) {}
}
