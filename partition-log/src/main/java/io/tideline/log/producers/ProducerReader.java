package io.tideline.log.producers;

import io.tideline.log.format.Stored;
import io.tideline.log.format.Stored.ProducerBatch;
import io.tideline.log.format.Stored.ProducerFile;
import io.tideline.log.segment.ReplicaFolder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.Collectors;

/** Reads some of a log's files of producers as one. Blocks. */
public record ProducerReader(ReplicaFolder folder, List<ProducerFile> files) {
    private static final int PRODUCERS_PER_PAGE = 1_000;

    static boolean mayHold(ProducerFile file, long id) {
        return file.getFirstId() <= id && id <= file.getLastId();
    }

    static boolean mayHold(List<ProducerFile> files, long id) {
        for (ProducerFile file : files) {
            if (mayHold(file, id)) {
                return true;
            }
        }
        return false;
    }

    /** What is left of a history without its batches from an offset on. */
    static Optional<Stored.Producer> below(long offset, Stored.Producer producer) {
        List<ProducerBatch> batches = producer.getBatchesList().stream()
                .filter(batch -> batch.getBaseOffset() < offset)
                .toList();
        return batches.isEmpty()
                ? Optional.empty()
                : Optional.of(producer.toBuilder()
                        .clearBatches()
                        .addAllBatches(batches)
                        .build());
    }

    /** Empty if no file has the producer. */
    public List<ProducerBatch> historyOf(long id) throws UnreadableProducerFile {
        List<ProducerBatch> pieces = new ArrayList<>();
        for (ProducerFile file : files) {
            if (mayHold(file, id)) {
                ProducerPages.Cursor cursor = new ProducerPages.Cursor(folder, file, id);
                if (cursor.hasNext() && cursor.id() == id) {
                    pieces.addAll(cursor.next().getBatchesList());
                }
            }
        }
        return ProducerHistory.merge(pieces, List.of(), Long.MAX_VALUE);
    }

    /** The producers in a range of ids, in the files or in memory, with their batches below a committed offset. */
    public Stored.ProducerPage.Builder page(List<Stored.Producer> inMemory, long fromId, long lastId, long endOffset)
            throws UnreadableProducerFile {
        Stored.ProducerPage.Builder page = Stored.ProducerPage.newBuilder();
        Scan scan = scan(
                inMemory.stream()
                        .flatMap(producer -> below(endOffset, producer).stream())
                        .toList(),
                fromId);
        for (int i = 0; i < PRODUCERS_PER_PAGE && scan.hasNext() && scan.id() <= lastId; i++) {
            below(endOffset, scan.next()).ifPresent(page::addProducers);
        }
        return scan.hasNext() && scan.id() <= lastId ? page.setNextId(scan.id()) : page;
    }

    /** {@code others} are committed pieces of history that are in none of the files. */
    Scan scan(List<Stored.Producer> others, long fromId) throws UnreadableProducerFile {
        Scan scan = new Scan(others.stream()
                .filter(producer -> producer.getId() >= fromId)
                .sorted(Comparator.comparingLong(Stored.Producer::getId))
                .collect(Collectors.toCollection(ArrayDeque::new)));
        for (ProducerFile file : files) {
            if (fromId <= file.getLastId()) {
                scan.offer(new ProducerPages.Cursor(folder, file, fromId));
            }
        }
        return scan;
    }

    /** Merged histories, in the order of their ids. */
    static final class Scan {
        private final Queue<Stored.Producer> others;
        private final Queue<ProducerPages.Cursor> cursors =
                new PriorityQueue<>(Comparator.comparingLong(ProducerPages.Cursor::id));

        private Scan(Queue<Stored.Producer> others) {
            this.others = others;
        }

        boolean hasNext() {
            return !(others.isEmpty() && cursors.isEmpty());
        }

        long id() {
            return Math.min(
                    others.isEmpty() ? Long.MAX_VALUE : others.element().getId(),
                    cursors.isEmpty() ? Long.MAX_VALUE : cursors.element().id());
        }

        Stored.Producer next() throws UnreadableProducerFile {
            long id = id();
            List<ProducerBatch> filed = new ArrayList<>();
            while (!cursors.isEmpty() && cursors.element().id() == id) {
                ProducerPages.Cursor cursor = cursors.remove();
                filed.addAll(cursor.next().getBatchesList());
                offer(cursor);
            }
            List<ProducerBatch> other = !others.isEmpty() && others.element().getId() == id
                    ? others.remove().getBatchesList()
                    : List.of();
            return Stored.Producer.newBuilder()
                    .setId(id)
                    .addAllBatches(ProducerHistory.merge(filed, other, Long.MAX_VALUE))
                    .build();
        }

        private void offer(ProducerPages.Cursor cursor) {
            if (cursor.hasNext()) {
                cursors.add(cursor);
            }
        }
    }
}
