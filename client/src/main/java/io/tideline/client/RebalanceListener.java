package io.tideline.client;

import java.util.Set;

/**
 * Is told when a subscribed consumer gains and loses partitions. It runs inside {@code poll}, {@code unsubscribe} and
 * {@code close}, never twice at once, and never for no partitions. It may seek, pause and commit. What it throws comes
 * out of that call, and the rebalance goes on.
 */
public interface RebalanceListener {
    /** The partitions are this consumer's, and no record of them has been returned yet. */
    default void onAssigned(Set<TopicPartition> partitions) {}

    /**
     * The partitions are about to go. This is the last chance to finish work on their records and to commit; the
     * consumer waits for commits that are begun here, and makes its automatic one afterwards.
     */
    default void onRevoked(Set<TopicPartition> partitions) {}

    /**
     * The partitions have gone, because the consumer missed its session timeout or its poll interval. Another may be
     * reading them, and a commit would be refused.
     */
    default void onLost(Set<TopicPartition> partitions) {}
}
