package io.tideline.log.segment;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** The checksum of an entry in an index, which is valid only at the entry's own position. */
public final class IndexChecksum {
    private IndexChecksum() {}

    public static int of(ByteBuffer entry, int number) {
        CRC32C checksum = new CRC32C();
        checksum.update(entry);
        return (int) checksum.getValue() ^ number;
    }
}
