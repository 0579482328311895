package io.tideline.cli.consume;

import io.tideline.client.ReceivedRecord;
import java.util.List;

/** Where a {@link Reading} puts its records. */
interface RecordSink {
    /** Returns the prefix of the records that it has taken. If it throws, none counts as taken. */
    List<ReceivedRecord<byte[], byte[]>> take(List<ReceivedRecord<byte[], byte[]>> records);

    default boolean isFull() {
        return false;
    }
}
