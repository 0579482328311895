package io.tideline.client.internal.consumer;

import io.tideline.client.Assignor;
import io.tideline.client.TopicPartition;
import java.util.List;
import java.util.Map;

/** The protocol name and the algorithm of each {@link Assignor}. */
final class Assignors {
    private Assignors() {}

    static String protocolNameOf(Assignor assignor) {
        return switch (assignor) {
            case RANGE -> "range";
            case ROUND_ROBIN -> "roundrobin";
            case COOPERATIVE_STICKY -> "cooperative-sticky";
        };
    }

    /** Every member gets an entry. Topics that are not in {@code partitionCounts} do not exist. */
    static Map<String, List<TopicPartition>> assign(
            Assignor assignor, List<SubscribedMember> members, Map<String, Integer> partitionCounts) {
        return switch (assignor) {
            case RANGE -> EagerAssignments.range(members, partitionCounts);
            case ROUND_ROBIN -> EagerAssignments.roundRobin(members, partitionCounts);
            case COOPERATIVE_STICKY -> StickyAssignment.of(members, partitionCounts);
        };
    }
}
