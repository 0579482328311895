package io.tideline.coordinator.transaction;

import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.coordinator.runtime.CoordinatorLog;
import io.tideline.log.replication.Leader;
import io.tideline.log.replication.Replicas;
import io.tideline.log.state.TransactionRange;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.peer.PeerApi;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Aborts hanging transactions, which are open in a partition but unknown to every coordinator. Only data loss causes
 * one: an unclean election that drops a marker, or the coordinator's own record. Owned by the shard's loop.
 */
final class HangingTransactions {
    private record Open(PartitionId partition, TransactionRange range) {
        TransactionCalls.Opening opening() {
            return new TransactionCalls.Opening(range.producerId(), partition);
        }
    }

    private final Replicas replicas;
    private final CoordinatorContext host;
    private final MarkerWriter markers;
    private Set<Open> seen = Set.of();

    HangingTransactions(Replicas replicas, CoordinatorContext host, MarkerWriter markers) {
        this.replicas = replicas;
        this.host = host;
        this.markers = markers;
    }

    /** Checks the open transactions that have not changed since the last sweep. */
    void sweep() {
        Set<Open> now = new LinkedHashSet<>();
        for (PartitionId partition : replicas.hosted()) {
            Leader leader = replicas.leader(partition);
            if (leader != null) {
                leader.log().state().openTransactions().forEach(range -> now.add(new Open(partition, range)));
            }
        }
        List<Open> quiet = now.stream().filter(seen::contains).toList();
        seen = now;
        host.image().topic(InternalTopic.TRANSACTIONS.topicName()).ifPresent(topic -> ask(topic, 0, quiet));
    }

    /** Asks one coordinator after another. Nothing is aborted unless all of them answer. */
    private void ask(Topic topic, int coordinator, List<Open> unclaimed) {
        if (unclaimed.isEmpty() || coordinator == topic.partitions().size()) {
            unclaimed.forEach(
                    hanging -> markers.abandon(hanging.partition(), hanging.range(), "whose outcome has been lost"));
            return;
        }
        int node = host.image()
                .partition(new PartitionId(topic.id(), coordinator))
                .map(PartitionMetadata::leader)
                .orElse(PartitionMetadata.NO_LEADER);
        TransactionCalls.Claim request = new TransactionCalls.Claim(
                coordinator, unclaimed.stream().map(Open::opening).toList());
        host.calls()
                .ask(
                        node,
                        PeerApi.CLAIM_TRANSACTIONS,
                        TransactionCalls.encode(request),
                        CoordinatorLog.WAIT_MILLIS,
                        answer -> answer.map(TransactionCalls::claimedIn)
                                .map(Set::copyOf)
                                .ifPresent(claimed -> ask(
                                        topic,
                                        coordinator + 1,
                                        unclaimed.stream()
                                                .filter(open -> !claimed.contains(open.opening()))
                                                .toList())));
    }
}
