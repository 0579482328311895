package io.tideline.broker.api.fetch;

import io.tideline.log.segment.Records;
import io.tideline.protocol.message.FetchResponse.AbortedTransaction;
import io.tideline.protocol.record.Marker;
import io.tideline.protocol.record.RecordBatch;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Lists the aborted transactions in one partition's answer to a Fetch, each from its first batch in the answer.
 *
 * <p>That batch is the marker itself if the records lie before the answer, were compacted away or never came. Such an
 * entry hides nothing, but librdkafka before 1.7 uses up an entry at every abort marker. It would otherwise take that of
 * the producer's next aborted transaction, and deliver that one's records.
 */
final class AbortedTransactions {
    private final List<AbortedTransaction> entries = new ArrayList<>();

    /** The producers that have an entry for which no marker has come yet. */
    private final Set<Long> awaitingMarker = new HashSet<>();

    /** To be shown all batches of the answer, in order. */
    void add(Records records) {
        for (RecordBatch batch : RecordBatch.split(records.bytes())) {
            if (needsEntry(batch, records)) {
                entries.add(new AbortedTransaction(batch.producerId(), batch.baseOffset()));
            }
        }
    }

    /** In the order of their first offsets. */
    List<AbortedTransaction> entries() {
        return entries;
    }

    private boolean needsEntry(RecordBatch batch, Records records) {
        if (batch.isControl()) {
            return !awaitingMarker.remove(batch.producerId())
                    && !Marker.of(batch).commits();
        }
        return batch.isTransactional() && records.isAborted(batch) && awaitingMarker.add(batch.producerId());
    }
}
