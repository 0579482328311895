package io.tideline.broker.metrics;

import io.tideline.broker.query.PartitionOffsets;
import io.tideline.broker.query.PeerQueries;
import io.tideline.broker.query.PeerQueries.Lookup;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.offset.OffsetRange;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Computes consumer lag, in offsets and in time. Safe for any thread. */
public final class Lags {
    private static final int MAX_TIMES_KEPT = 50_000;

    /** A group's position in a partition. */
    public record Position(PartitionId partition, OptionalLong committed) {
        private long offset() {
            return committed.orElse(0);
        }

        private long firstUnread(PartitionOffsets range) {
            return Math.max(offset(), range.getStartOffset());
        }
    }

    /** {@code seconds} is the age of the first unread record, or NaN while that is unknown. */
    public record Lag(long endOffset, long offsets, double seconds) {}

    /** Asks the partitions' leaders, as {@link PeerQueries#lookUpOffsets} does. */
    public interface Leaders {
        CompletableFuture<Map<Lookup, PartitionOffsets>> lookUp(Collection<Lookup> lookups);
    }

    /** The timestamp of the first batch from an offset on, or {@link PeerQueries#UNTIMED_BATCH}. */
    private record FirstBatch(long fromOffset, long timestamp) {}

    private final Leaders leaders;
    private final InstantSource clock;

    /** Saves the leaders a read for each position whose first unread offset has not moved. */
    private final Map<Position, FirstBatch> firstBatches = new ConcurrentHashMap<>();

    public Lags(Leaders leaders, InstantSource clock) {
        this.leaders = leaders;
        this.clock = clock;
    }

    /** The result leaves out the positions whose leaders do not answer. */
    public CompletableFuture<Map<Position, Lag>> of(Set<Position> positions) {
        if (firstBatches.size() > MAX_TIMES_KEPT + 2 * positions.size()) {
            firstBatches.keySet().retainAll(positions);
        }
        Map<Position, Lag> lags = new HashMap<>();
        return measure(positions, lags)
                .thenCompose(outdated ->
                        outdated.isEmpty() ? CompletableFuture.completedFuture(outdated) : measure(outdated, lags))
                .thenApply(done -> lags);
    }

    /** Adds to {@code lags}. Completes with the positions whose cached batch has turned out to be deleted. */
    private CompletableFuture<List<Position>> measure(Collection<Position> positions, Map<Position, Lag> lags) {
        Map<Position, Lookup> lookups = new HashMap<>();
        for (Position position : positions) {
            OptionalLong timeAt =
                    firstBatches.containsKey(position) ? OptionalLong.empty() : OptionalLong.of(position.offset());
            lookups.put(position, new Lookup(position.partition(), timeAt));
        }
        // A leader may run out of time, and the same positions must not be left out every time.
        List<Lookup> asked = new ArrayList<>(new HashSet<>(lookups.values()));
        Collections.shuffle(asked);
        return leaders.lookUp(asked).thenApply(ranges -> {
            List<Position> outdated = new ArrayList<>();
            lookups.forEach((position, lookup) -> {
                PartitionOffsets range = ranges.get(lookup);
                if (range != null) {
                    if (!updateCache(position, range)) {
                        outdated.add(position);
                    }
                    lags.put(position, lagOf(position, range));
                }
            });
            return outdated;
        });
    }

    /** Returns false if it had to drop the position's batch. */
    private boolean updateCache(Position position, PartitionOffsets range) {
        // Markers are not cached, since a record may yet follow them.
        if (range.hasTimestamp() && range.getTimestamp() != PeerQueries.ONLY_MARKERS) {
            firstBatches.put(position, new FirstBatch(position.firstUnread(range), range.getTimestamp()));
            return true;
        }
        FirstBatch cached = firstBatches.get(position);
        if (cached == null || cached.fromOffset() == position.firstUnread(range)) {
            return true;
        }
        firstBatches.remove(position, cached);
        return false;
    }

    private Lag lagOf(Position position, PartitionOffsets range) {
        long offsets = new OffsetRange(range.getStartOffset(), range.getHighWatermark()).lagOf(position.committed());
        if (offsets == 0 || (range.hasTimestamp() && range.getTimestamp() == PeerQueries.ONLY_MARKERS)) {
            return new Lag(range.getHighWatermark(), offsets, 0);
        }
        FirstBatch first = firstBatches.get(position);
        return new Lag(
                range.getHighWatermark(),
                offsets,
                first == null || first.timestamp() < 0
                        ? Double.NaN
                        : Math.max(0, clock.millis() - first.timestamp()) / 1000.0);
    }
}
