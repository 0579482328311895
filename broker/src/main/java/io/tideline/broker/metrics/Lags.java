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
    private static final int MOST_TIMES_KEPT = 50_000;

    /** A group's position in a partition. */
    public record Place(PartitionId partition, OptionalLong committed) {
        private long offset() {
            return committed.orElse(0);
        }
    }

    /** {@code seconds} is the age of the first unread record, or NaN while that is unknown. */
    public record Lag(long endOffset, long offsets, double seconds) {}

    private final PeerQueries queries;
    private final InstantSource clock;

    /** Caches timestamps, which saves the leaders a read for each offset that has not moved. */
    private final Map<Place, Long> times = new ConcurrentHashMap<>();

    public Lags(PeerQueries queries, InstantSource clock) {
        this.queries = queries;
        this.clock = clock;
    }

    /** The result leaves out the positions whose leaders do not answer. */
    public CompletableFuture<Map<Place, Lag>> of(Set<Place> places) {
        if (times.size() > MOST_TIMES_KEPT + 2 * places.size()) {
            times.keySet().retainAll(places);
        }
        Map<Place, PeerQueries.Spot> spots = places.stream()
                .collect(Collectors.toMap(
                        place -> place,
                        place -> new PeerQueries.Spot(
                                place.partition(),
                                times.containsKey(place) ? OptionalLong.empty() : OptionalLong.of(place.offset()))));
        // A leader may run out of time, and the same positions must not be left out every time.
        List<PeerQueries.Spot> asked = new ArrayList<>(Set.copyOf(spots.values()));
        Collections.shuffle(asked);
        return queries.lookUpOffsets(asked).thenApply(extents -> {
            Map<Place, Lag> lags = new HashMap<>();
            spots.forEach((place, spot) ->
                    Optional.ofNullable(extents.get(spot)).ifPresent(extent -> lags.put(place, lagOf(place, extent))));
            return lags;
        });
    }

    private Lag lagOf(Place place, PartitionOffsets extent) {
        long offsets = new OffsetRange(extent.getStartOffset(), extent.getHighWatermark()).lagOf(place.committed());
        Long time = extent.hasTimestamp() ? Long.valueOf(extent.getTimestamp()) : times.get(place);
        if (time != null && time >= 0 && place.offset() >= extent.getStartOffset()) {
            times.put(place, time);
        } else {
            // The first record from that offset on may still change, so its timestamp is not cached.
            times.remove(place);
        }
        if (offsets == 0 || (time != null && time < 0)) {
            return new Lag(extent.getHighWatermark(), offsets, 0);
        }
        return new Lag(
                extent.getHighWatermark(),
                offsets,
                time == null ? Double.NaN : Math.max(0, clock.millis() - time) / 1000.0);
    }
}
