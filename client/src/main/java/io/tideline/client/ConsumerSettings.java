package io.tideline.client;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link ConsumerBuilder} has checked.
 *
 * @param autoCommitInterval null if commits are manual
 */
record ConsumerSettings(
        @Nullable String group,
        List<Assignor> assignors,
        OffsetReset reset,
        Isolation isolation,
        @Nullable Duration autoCommitInterval,
        Duration sessionTimeout,
        Duration maxPollInterval,
        int maxPollRecords,
        int fetchBytes,
        @Nullable String rack) {
    /** If the group may choose an eager assignor, a member has to give everything up before each round. */
    boolean isCooperative() {
        return assignors.equals(List.of(Assignor.COOPERATIVE_STICKY));
    }

    /** It is also how soon a member hears of a rebalance. */
    Duration heartbeatInterval() {
        return Duration.ofMillis(Math.max(
                1, Math.min(500, Math.min(sessionTimeout.toMillis(), maxPollInterval.toMillis()) / 3)));
    }
}
