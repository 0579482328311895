package io.tideline.broker.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.broker.query.PartitionOffsets;
import io.tideline.broker.query.PeerQueries;
import io.tideline.broker.query.PeerQueries.Lookup;
import io.tideline.protocol.PartitionId;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** One partition, which ends at offset 100. The time is 60 s. */
class LagsTest {
    private static final PartitionId PARTITION = new PartitionId(new UUID(1, 1), 0);
    private static final OptionalLong NO_COMMIT = OptionalLong.empty();

    private final Lags lags = new Lags(this::lookUp, InstantSource.fixed(Instant.ofEpochSecond(60)));
    private long startOffset;
    private OptionalLong timestamp = OptionalLong.of(10_000);
    private int reads;

    @Test
    void batchIsReadOnceWhileTheGroupStandsStill() {
        scrape(OptionalLong.of(40));

        assertThat(scrape(OptionalLong.of(40))).isEqualTo(new Lags.Lag(100, 60, 50));
        assertThat(reads).isEqualTo(1);
    }

    @Test
    void batchWithNoTimestampHasNoAgeAndIsReadOnce() {
        timestamp = OptionalLong.of(PeerQueries.UNTIMED_BATCH);

        assertThat(scrape(OptionalLong.of(40)).seconds()).isNaN();
        assertThat(scrape(OptionalLong.of(40)).seconds()).isNaN();
        assertThat(reads).isEqualTo(1);
    }

    @Test
    void oldestBatchIsReadOnceForAGroupWithNoCommit() {
        startOffset = 30;
        scrape(NO_COMMIT);

        assertThat(scrape(NO_COMMIT)).isEqualTo(new Lags.Lag(100, 70, 50));
        assertThat(reads).isEqualTo(1);
    }

    @Test
    void ageFollowsRetentionAtOnce() {
        scrape(OptionalLong.of(40));
        startOffset = 70;
        timestamp = OptionalLong.of(45_000);

        assertThat(scrape(OptionalLong.of(40))).isEqualTo(new Lags.Lag(100, 30, 15));
        assertThat(scrape(OptionalLong.of(40))).isEqualTo(new Lags.Lag(100, 30, 15));
        assertThat(reads).isEqualTo(2);
    }

    @Test
    void recordThatFollowsMarkersGetsItsAge() {
        timestamp = OptionalLong.of(PeerQueries.ONLY_MARKERS);
        assertThat(scrape(OptionalLong.of(99)).seconds()).isZero();

        timestamp = OptionalLong.of(58_000);

        assertThat(scrape(OptionalLong.of(99)).seconds()).isEqualTo(2);
    }

    @Test
    void leaderThatRanOutOfTimeIsAskedAgainAtTheNextScrape() {
        timestamp = OptionalLong.empty();
        assertThat(scrape(NO_COMMIT).seconds()).isNaN();
        assertThat(reads).isEqualTo(1);

        timestamp = OptionalLong.of(10_000);

        assertThat(scrape(NO_COMMIT).seconds()).isEqualTo(50);
    }

    private Lags.Lag scrape(OptionalLong committed) {
        Lags.Position position = new Lags.Position(PARTITION, committed);
        return lags.of(Set.of(position)).join().get(position);
    }

    private CompletableFuture<Map<Lookup, PartitionOffsets>> lookUp(Collection<Lookup> lookups) {
        return CompletableFuture.completedFuture(
                lookups.stream().collect(Collectors.toMap(lookup -> lookup, this::answer)));
    }

    private PartitionOffsets answer(Lookup lookup) {
        PartitionOffsets.Builder offsets = PartitionOffsets.newBuilder()
                .setKnown(true)
                .setStartOffset(startOffset)
                .setHighWatermark(100);
        if (lookup.offset().isPresent()) {
            reads++;
            timestamp.ifPresent(offsets::setTimestamp);
        }
        return offsets.build();
    }
}
