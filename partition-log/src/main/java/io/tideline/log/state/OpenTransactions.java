package io.tideline.log.state;

import io.tideline.log.aborts.AbortHistory;
import io.tideline.log.aborts.AbortedTransaction;
import io.tideline.log.format.Stored;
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
 * The transactions in one log. Like the producers' state it derives from the batches, and rewinds with them. A committed
 * one is forgotten once its marker is, and an aborted one once its records are gone.
 */
final class OpenTransactions {
    private record Ended(TransactionRange span, boolean aborted) {}

    /** By producer, each up to its last batch. */
    private final Map<Long, TransactionRange> open = new LinkedHashMap<>();

    /** Those whose marker could still be cut off, oldest first. */
    private final ArrayDeque<Ended> recent = new ArrayDeque<>();

    private final AbortHistory aborts;

    OpenTransactions(Stored.Log stored) {
        List<AbortedTransaction> inherited = new ArrayList<>();
        for (Stored.Transaction one : stored.getTransactionsList()) {
            TransactionRange span = new TransactionRange(
                    one.getProducerId(), one.getProducerEpoch(), one.getFirstOffset(), one.getEndOffset());
            if (one.getFate() == Stored.Transaction.Fate.OPEN) {
                open.put(span.producerId(), span);
            } else if (span.endOffset() > stored.getHighWatermark()) {
                recent.add(new Ended(span, one.getFate() == Stored.Transaction.Fate.ABORTED));
            } else {
                inherited.add(abortOf(span));
            }
        }
        aborts = new AbortHistory(stored.getAbortFilesList(), inherited);
    }

    void append(RecordBatch batch) {
        if (batch.isControl()) {
            TransactionRange span = open.remove(batch.producerId());
            boolean aborted = !Marker.of(batch).commits();
            // An abort counts even with no batch, so that the markers alone say what the abort index holds.
            if (span != null || aborted) {
                recent.add(new Ended(
                        new TransactionRange(
                                batch.producerId(),
                                span == null ? batch.producerEpoch() : span.epoch(),
                                span == null ? batch.baseOffset() : span.firstOffset(),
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
        open.values().removeIf(span -> span.firstOffset() >= endOffset);
        while (!recent.isEmpty() && recent.getLast().span().endOffset() > endOffset) {
            TransactionRange span = recent.removeLast().span();
            if (span.firstOffset() < endOffset) {
                open.put(span.producerId(), span);
            }
        }
        open.replaceAll((producer, span) -> span.between(span.firstOffset(), Math.min(span.endOffset(), endOffset)));
    }

    void onCommitted(long highWatermark) {
        while (!recent.isEmpty() && recent.getFirst().span().endOffset() <= highWatermark) {
            Ended ended = recent.removeFirst();
            if (ended.aborted()) {
                aborts.add(abortOf(ended.span()));
            }
        }
    }

    /** Where the first one begins whose marker is not committed. */
    long stableOffset(long highWatermark) {
        long stable = highWatermark;
        for (TransactionRange span : open.values()) {
            stable = Math.min(stable, span.firstOffset());
        }
        for (Ended ended : recent) {
            stable = Math.min(stable, ended.span().firstOffset());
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
                        open.values().stream().map(span -> toStored(span, Stored.Transaction.Fate.OPEN)),
                        aborts.inherited()
                                .map(abort -> toStored(
                                        new TransactionRange(
                                                abort.producerId(), 0, abort.firstOffset(), abort.endOffset()),
                                        Stored.Transaction.Fate.ABORTED)),
                        recent.stream()
                                .map(one -> toStored(
                                        one.span(),
                                        one.aborted()
                                                ? Stored.Transaction.Fate.ABORTED
                                                : Stored.Transaction.Fate.COMMITTED)))
                .flatMap(some -> some)
                .toList();
    }

    private static AbortedTransaction abortOf(TransactionRange span) {
        return new AbortedTransaction(span.producerId(), span.firstOffset(), span.endOffset());
    }

    private static Stored.Transaction toStored(TransactionRange span, Stored.Transaction.Fate fate) {
        return Stored.Transaction.newBuilder()
                .setProducerId(span.producerId())
                .setProducerEpoch(span.epoch())
                .setFirstOffset(span.firstOffset())
                .setEndOffset(span.endOffset())
                .setFate(fate)
                .build();
    }
}
