package io.tideline.client;

import io.tideline.protocol.ArgumentChecks;
import java.util.Objects;

/**
 * What a group stores for a partition.
 *
 * @param offset that of the next record to read
 * @param metadata any text, or empty. By default a cluster takes up to 4,096 bytes.
 */
public record CommittedOffset(long offset, String metadata) {
    /** Refuses a negative offset. */
    public CommittedOffset {
        ArgumentChecks.offset(offset);
        Objects.requireNonNull(metadata, "metadata");
    }
}
