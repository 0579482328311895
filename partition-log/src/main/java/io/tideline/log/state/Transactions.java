package io.tideline.log.state;

import io.tideline.log.format.Stored;
import io.tideline.protocol.record.Marker;
import io.tideline.protocol.record.RecordBatch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The transactions in one log. Like the producers' state it derives from the batches, and rewinds with them. A committed
 * one is forgotten once its marker is, and an aborted one once its records are gone.
 */
final class Transactions {
    /** {@code settledOffset}: all that began below it had ended with this marker, so a search can stop here. */
    private record Ended(Span span, boolean aborted, long settledOffset) {}

    /** By producer, each up to its last batch. */
    private final Map<Long, Span> open = new LinkedHashMap<>();

    /** Those whose marker could still be cut off, oldest first. */
    private final ArrayDeque<Ended> recent = new ArrayDeque<>();

    /** By the end of their marker. */
    private final NavigableMap<Long, Ended> aborted = new TreeMap<>();

    Transactions(List<Stored.Transaction> stored, long highWatermark) {
        for (Stored.Transaction one : stored) {
            Span span = new Span(one.getProducerId(), one.getProducerEpoch(), one.getFirstOffset(), one.getEndOffset());
            if (one.getFate() == Stored.Transaction.Fate.OPEN) {
                open.put(span.producerId(), span);
            } else {
                add(new Ended(span, one.getFate() == Stored.Transaction.Fate.ABORTED, one.getSettledOffset()));
            }
        }
        onCommitted(highWatermark);
    }

    /**
     * Below the purge floor every replica has dropped what was aborted, and may have dropped markers. So what a replica
     * copies from there is committed, and opens nothing.
     */
    void append(RecordBatch batch, long purgeFloor) {
        if (batch.isControl()) {
            Span span = open.remove(batch.producerId());
            if (span != null) {
                add(new Ended(
                        span.between(span.firstOffset(), batch.endOffset()),
                        !Marker.of(batch).commits(),
                        firstOpen(batch.endOffset())));
            }
        } else if (batch.isTransactional() && batch.recordCount() > 0 && batch.endOffset() > purgeFloor) {
            open.merge(
                    batch.producerId(),
                    new Span(batch.producerId(), batch.producerEpoch(), batch.baseOffset(), batch.endOffset()),
                    (first, next) -> next.between(first.firstOffset(), next.endOffset()));
        }
    }

    void truncate(long endOffset) {
        open.values().removeIf(span -> span.firstOffset() >= endOffset);
        while (!recent.isEmpty() && recent.getLast().span().endOffset() > endOffset) {
            Span span = recent.removeLast().span();
            aborted.remove(span.endOffset());
            if (span.firstOffset() < endOffset) {
                open.put(span.producerId(), span);
            }
        }
        open.replaceAll((producer, span) -> span.between(span.firstOffset(), Math.min(span.endOffset(), endOffset)));
    }

    void onCommitted(long highWatermark) {
        while (!recent.isEmpty() && recent.getFirst().span().endOffset() <= highWatermark) {
            recent.removeFirst();
        }
    }

    /** {@code goneBelow}: no replica has an aborted record below it, nor this one. */
    void onCleaned(long goneBelow, long purgeFloor) {
        aborted.headMap(goneBelow, true).clear();
        // A replica that is being built may have copied these before another leader dropped their markers.
        open.values().removeIf(span -> span.endOffset() <= purgeFloor);
        open.replaceAll((producer, span) -> span.between(Math.max(span.firstOffset(), purgeFloor), span.endOffset()));
    }

    /** Where the first one begins whose marker is not committed. */
    long stableOffset(long highWatermark) {
        long stable = firstOpen(highWatermark);
        for (Ended ended : recent) {
            stable = Math.min(stable, ended.span().firstOffset());
        }
        return stable;
    }

    Optional<Span> openOf(long producerId) {
        return Optional.ofNullable(open.get(producerId));
    }

    List<Span> abortedBetween(long offset, long endExclusive) {
        List<Span> found = new ArrayList<>();
        for (Ended ended : aborted.tailMap(offset, false).values()) {
            if (ended.span().firstOffset() < endExclusive) {
                found.add(ended.span());
            }
            if (ended.settledOffset() >= endExclusive) {
                break;
            }
        }
        return found;
    }

    List<Stored.Transaction> toStored() {
        NavigableMap<Long, Ended> ended = new TreeMap<>(aborted);
        recent.forEach(one -> ended.put(one.span().endOffset(), one));
        return Stream.concat(
                        open.values().stream().map(span -> toStored(span).build()),
                        ended.values().stream()
                                .map(one -> toStored(one.span())
                                        .setFate(
                                                one.aborted()
                                                        ? Stored.Transaction.Fate.ABORTED
                                                        : Stored.Transaction.Fate.COMMITTED)
                                        .setSettledOffset(one.settledOffset())
                                        .build()))
                .toList();
    }

    private static Stored.Transaction.Builder toStored(Span span) {
        return Stored.Transaction.newBuilder()
                .setProducerId(span.producerId())
                .setProducerEpoch(span.epoch())
                .setFirstOffset(span.firstOffset())
                .setEndOffset(span.endOffset());
    }

    private void add(Ended ended) {
        recent.add(ended);
        if (ended.aborted()) {
            aborted.put(ended.span().endOffset(), ended);
        }
    }

    private long firstOpen(long otherwise) {
        long first = otherwise;
        for (Span span : open.values()) {
            first = Math.min(first, span.firstOffset());
        }
        return first;
    }
}
