package io.tideline.client.internal.consumer;

import io.tideline.client.Assignor;
import io.tideline.client.GroupProtocol;
import io.tideline.client.Isolation;
import io.tideline.client.OffsetReset;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code ConsumerBuilder} has checked.
 *
 * @param instanceId null unless the member is static
 * @param serverAssignor null to leave the choice to the cluster
 * @param autoCommitInterval null if commits are manual
 * @param sessionTimeout in the consumer protocol, what the cluster's is taken to be
 */
public record ConsumerSettings(
        @Nullable String group,
        GroupProtocol protocol,
        @Nullable String instanceId,
        List<Assignor> assignors,
        @Nullable String serverAssignor,
        OffsetReset reset,
        Isolation isolation,
        @Nullable Duration autoCommitInterval,
        Duration sessionTimeout,
        Duration maxPollInterval,
        int maxPollRecords,
        int fetchBytes,
        @Nullable String rack) {
    /** If the group may choose an eager assignor, a member has to revoke all its partitions before each rebalance. */
    boolean isCooperative() {
        return assignors.equals(List.of(Assignor.COOPERATIVE_STICKY));
    }

    /**
     * In the classic protocol, where it is also how soon a member hears of a rebalance. Both check their timeouts this
     * often.
     */
    Duration heartbeatInterval() {
        return Duration.ofMillis(Math.max(
                1, Math.min(500, Math.min(sessionTimeout.toMillis(), maxPollInterval.toMillis()) / 3)));
    }
}
