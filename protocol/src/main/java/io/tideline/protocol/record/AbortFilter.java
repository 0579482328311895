package io.tideline.protocol.record;

import io.tideline.protocol.message.FetchResponse;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Identifies the batches of aborted transactions in one Fetch response. It must be given every batch, in order. */
public final class AbortFilter {
    private final PriorityQueue<FetchResponse.AbortedTransaction> ahead =
            new PriorityQueue<>(Comparator.comparingLong(FetchResponse.AbortedTransaction::firstOffset));
    private final Set<Long> aborting = new HashSet<>();

    public AbortFilter(@Nullable List<FetchResponse.AbortedTransaction> aborted) {
        ahead.addAll(aborted == null ? List.of() : aborted);
    }

    /** Whether a batch holds nothing for the user: it is aborted, or a marker. */
    public boolean hides(RecordBatch batch) {
        while (!ahead.isEmpty() && ahead.element().firstOffset() < batch.endOffset()) {
            aborting.add(ahead.remove().producerId());
        }
        if (batch.isControl()) {
            aborting.remove(batch.producerId());
            return true;
        }
        return batch.isTransactional() && aborting.contains(batch.producerId());
    }
}
