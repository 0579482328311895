package io.tideline.harness.history;

import java.util.zip.CRC32C;

/**
 * Stands for a record that a {@link RecordingWriter} sent, so that a history of gigabytes fits in memory.
 *
 * @param sequence its rank among all that the writer sent, which is also its key
 */
public record Numbered(long sequence, long checksum) {
    static Numbered of(long sequence, byte[] value) {
        CRC32C crc = new CRC32C();
        crc.update(value);
        return new Numbered(sequence, crc.getValue());
    }
}
