package io.tideline.client.internal.consumer;

import io.tideline.protocol.record.BatchRecord;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.wire.MalformedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A batch that waits to be polled. Its records are decoded by the thread that polls, which alone touches them. */
final class FetchedBatch {
    private final RecordBatch batch;
    private @Nullable List<BatchRecord> records;
    private int next;

    /** A hidden batch, which is a control batch or an aborted one, only moves the position on. */
    FetchedBatch(RecordBatch batch, boolean hidden) {
        this.records = hidden ? List.of() : null;
        this.batch = batch;
    }

    RecordBatch batch() {
        return batch;
    }

    /** Those from {@code offset} on, which only grows between calls. Throws {@link MalformedException}. */
    List<BatchRecord> recordsFrom(long offset) {
        if (records == null) {
            records = batch.records();
        }
        while (next < records.size() && records.get(next).offset() < offset) {
            next++;
        }
        return records.subList(next, records.size());
    }
}
