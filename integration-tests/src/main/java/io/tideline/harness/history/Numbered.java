package io.tideline.harness.history;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Stands for a record that a {@link RecordingWriter} sent, so that a history of gigabytes fits in memory.
 *
 * @param sequence its rank among all that the writer sent, which is also its key unless a header has it
 */
public record Numbered(long sequence, long checksum) {
    static final String SEQUENCE_HEADER = "sequence";

    static Numbered of(long sequence, long key, byte @Nullable [] value) {
        CRC32C crc = new CRC32C();
        crc.update(ByteBuffer.allocate(Long.BYTES).putLong(key).flip());
        if (value != null) {
            crc.update(value);
        }
        return new Numbered(sequence, crc.getValue());
    }
}
