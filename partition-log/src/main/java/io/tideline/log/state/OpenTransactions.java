package io.tideline.log.state;

import io.tideline.log.aborts.AbortHistory;
import io.tideline.log.aborts.AbortedTransaction;
import io.tideline.log.format.Stored;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.record.Marker;
import io.tideline.protocol.record.RecordBatch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The transactions in one log. Like the producers' state it derives from the batches, and rewinds with them. A
 * committed one is forgotten once its marker is below the high watermark, and an aborted one once its records are gone.
 */
final class OpenTransactions {
    private record Ended(TransactionRange range, boolean aborted) {}

    /** By producer, each up to its last batch. */
    private final Map<Long, TransactionRange> open = new LinkedHashMap<>();

    /** Ended transactions whose marker could still be truncated, oldest first. */
    private final ArrayDeque<Ended> recent = new ArrayDeque<>();

    private final AbortHistory aborts;

    OpenTransactions(Stored.Log stored) {
        List<AbortedTransaction> inherited = new ArrayList<>();
        for (Stored.Transaction one : stored.getTransactionsList()) {
            TransactionRange range = new TransactionRange(
                    one.getProducerId(), one.getProducerEpoch(), one.getFirstOffset(), one.getEndOffset());
            if (one.getFate() == Stored.Transaction.Fate.OPEN) {
                open.put(range.producerId(), range);
            } else if (range.endOffset() > stored.getHighWatermark()) {
                recent.add(new Ended(range, one.getFate() == Stored.Transaction.Fate.ABORTED));
            } else {
                inherited.add(abortOf(range));
            }
        }
        aborts = new AbortHistory(stored.getAbortFilesList(), inherited);
    }

    void append(RecordBatch batch) {
        if (batch.isControl()) {
            TransactionRange range = open.remove(batch.producerId());
            boolean aborted = !Marker.of(batch).commits();
            // An abort counts even with no batch, so that the markers alone say what the abort index holds.
            if (range != null || aborted) {
                recent.add(new Ended(
                        new TransactionRange(
                                batch.producerId(),
                                range == null ? batch.producerEpoch() : range.epoch(),
                                range == null ? batch.baseOffset() : range.firstOffset(),
                                batch.endOffset()),
                        aborted));
            }
        } else if (batch.isTransactional()) {
            open.merge(
                    batch.producerId(),
                    new TransactionRange(
                            batch.producerId(), batch.producerEpoch(), batch.baseOffset(), batch.endOffset()),
                    (first, next) -> next.between(first.firstOffset(), next.endOffset()));
        }
    }

    void truncate(long endOffset) {
        open.values().removeIf(range -> range.firstOffset() >= endOffset);
        while (!recent.isEmpty() && recent.getLast().range().endOffset() > endOffset) {
            TransactionRange range = recent.removeLast().range();
            if (range.firstOffset() < endOffset) {
                Invariant.check(!isOpen(range.producerId()), "a producer would have two open transactions");
                open.put(range.producerId(), range);
            }
        }
        open.replaceAll(
                (producer, range) -> range.between(range.firstOffset(), Math.min(range.endOffset(), endOffset)));
    }

    void onCommitted(long highWatermark) {
        while (!recent.isEmpty() && recent.getFirst().range().endOffset() <= highWatermark) {
            Ended ended = recent.removeFirst();
            if (ended.aborted()) {
                aborts.add(abortOf(ended.range()));
            }
        }
    }

    /** The last stable offset: the start of the first transaction whose marker is not committed. */
    long lastStableOffset(long highWatermark) {
        long stable = highWatermark;
        for (TransactionRange range : open.values()) {
            stable = Math.min(stable, range.firstOffset());
        }
        for (Ended ended : recent) {
            stable = Math.min(stable, ended.range().firstOffset());
        }
        return stable;
    }

    boolean isOpen(long producerId) {
        return open.containsKey(producerId);
    }

    Map<Long, TransactionRange> open() {
        return Collections.unmodifiableMap(open);
    }

    AbortHistory aborts() {
        return aborts;
    }

    List<Stored.Transaction> toStored() {
        return Stream.of(
                        open.values().stream().map(range -> toStored(range, Stored.Transaction.Fate.OPEN)),
                        aborts.inherited()
                                .map(abort -> toStored(
                                        new TransactionRange(
                                                abort.producerId(), 0, abort.firstOffset(), abort.endOffset()),
                                        Stored.Transaction.Fate.ABORTED)),
                        recent.stream()
                                .map(one -> toStored(
                                        one.range(),
                                        one.aborted()
                                                ? Stored.Transaction.Fate.ABORTED
                                                : Stored.Transaction.Fate.COMMITTED)))
                .flatMap(some -> some)
                .toList();
    }

    private static AbortedTransaction abortOf(TransactionRange range) {
        return new AbortedTransaction(range.producerId(), range.firstOffset(), range.endOffset());
    }

    private static Stored.Transaction toStored(TransactionRange range, Stored.Transaction.Fate fate) {
        return Stored.Transaction.newBuilder()
                .setProducerId(range.producerId())
                .setProducerEpoch(range.epoch())
                .setFirstOffset(range.firstOffset())
                .setEndOffset(range.endOffset())
                .setFate(fate)
                .build();
    }
}
