package io.tideline.broker.metrics;

import io.tideline.broker.query.PartitionOffsets;
import io.tideline.broker.query.PeerQueries;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.offset.OffsetRange;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Computes consumer lag, in offsets and in time. Safe for any thread. */
public final class Lags {
    private static final int MAX_TIMES_KEPT = 50_000;

    /** A group's position in a partition. */
    public record Position(PartitionId partition, OptionalLong committed) {
        private long offset() {
            return committed.orElse(0);
        }
    }

    /** {@code seconds} is the age of the first unread record, or NaN while that is unknown. */
    public record Lag(long endOffset, long offsets, double seconds) {}

    private final PeerQueries queries;
    private final InstantSource clock;

    /** Caches timestamps, which saves the leaders a read for each offset that has not moved. */
    private final Map<Position, Long> times = new ConcurrentHashMap<>();

    public Lags(PeerQueries queries, InstantSource clock) {
        this.queries = queries;
        this.clock = clock;
    }

    /** The result leaves out the positions whose leaders do not answer. */
    public CompletableFuture<Map<Position, Lag>> of(Set<Position> positions) {
        if (times.size() > MAX_TIMES_KEPT + 2 * positions.size()) {
            times.keySet().retainAll(positions);
        }
        Map<Position, PeerQueries.Lookup> lookups = positions.stream()
                .collect(Collectors.toMap(
                        position -> position,
                        position -> new PeerQueries.Lookup(
                                position.partition(),
                                times.containsKey(position)
                                        ? OptionalLong.empty()
                                        : OptionalLong.of(position.offset()))));
        // A leader may run out of time, and the same positions must not be left out every time.
        List<PeerQueries.Lookup> asked = new ArrayList<>(Set.copyOf(lookups.values()));
        Collections.shuffle(asked);
        return queries.lookUpOffsets(asked).thenApply(ranges -> {
            Map<Position, Lag> lags = new HashMap<>();
            lookups.forEach((position, lookup) -> Optional.ofNullable(ranges.get(lookup))
                    .ifPresent(range -> lags.put(position, lagOf(position, range))));
            return lags;
        });
    }

    private Lag lagOf(Position position, PartitionOffsets range) {
        long offsets = new OffsetRange(range.getStartOffset(), range.getHighWatermark()).lagOf(position.committed());
        Long time = range.hasTimestamp() ? Long.valueOf(range.getTimestamp()) : times.get(position);
        if (time != null && time >= 0 && position.offset() >= range.getStartOffset()) {
            times.put(position, time);
        } else {
            // The first record from that offset on may still change, so its timestamp is not cached.
            times.remove(position);
        }
        if (offsets == 0 || (time != null && time < 0)) {
            return new Lag(range.getHighWatermark(), offsets, 0);
        }
        return new Lag(
                range.getHighWatermark(),
                offsets,
                time == null ? Double.NaN : Math.max(0, clock.millis() - time) / 1000.0);
    }
}
