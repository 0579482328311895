package io.tideline.harness.history;

import java.util.zip.CRC32C;

/**
 * A record at a place in a topic, as acknowledged or as read.
 *
 * @param sequence the record's rank among all that its writer sent, which is also its key
 * @param checksum stands for the value, so that a history of gigabytes fits in memory
 */
public record Entry(int partition, long offset, long sequence, long checksum) {
    static long checksumOf(byte[] value) {
        CRC32C crc = new CRC32C();
        crc.update(value);
        return crc.getValue();
    }
}
