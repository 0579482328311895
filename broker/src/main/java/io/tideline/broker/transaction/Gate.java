package io.tideline.broker.transaction;

import io.tideline.broker.coordinator.CoordinatorLog;
import io.tideline.broker.coordinator.GroupHost;
import io.tideline.log.replication.Leader;
import io.tideline.log.replication.Replicas;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.Partition;
import io.tideline.metadata.topic.InternalTopic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.peer.PeerApi;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Lets a transactional write into a partition only while that is part of an open transaction, so that a marker is
 * certain to follow it. The first write to each partition asks the coordinator. Owned by the partitions' loop.
 */
public final class Gate {
    /**
     * Who writes.
     *
     * @param adds whether the write itself adds its partitions, where an older producer must have done so before
     */
    public record Entrant(String transactionalId, Identity identity, boolean adds) {}

    private record Waiting(
            Entrant entrant, List<PartitionId> partitions, Consumer<Function<PartitionId, ErrorCode>> write) {}

    private static final Outcome UNKNOWN = Outcome.of(ErrorCode.COORDINATOR_NOT_AVAILABLE);

    private final Replicas replicas;
    private final GroupHost host;
    private final Markers markers;

    /** By producer. A write waits behind an earlier one that is asking, or it would overtake that. */
    private final Map<Long, Queue<Waiting>> lines = new HashMap<>();

    Gate(Replicas replicas, GroupHost host, Markers markers) {
        this.markers = markers;
        this.replicas = replicas;
        this.host = host;
    }

    /**
     * Calls {@code write} with a verdict on each partition, which holds only during that call. It is {@code NONE},
     * {@code PRODUCER_FENCED}, {@code INVALID_TXN_STATE}, {@code INVALID_PRODUCER_ID_MAPPING}, {@code INVALID_REQUEST}
     * for a bad id, or for "try again"
     * {@code COORDINATOR_NOT_AVAILABLE}.
     */
    public void enter(Entrant entrant, List<PartitionId> partitions, Consumer<Function<PartitionId, ErrorCode>> write) {
        Queue<Waiting> line = lines.computeIfAbsent(entrant.identity().id(), any -> new ArrayDeque<>());
        line.add(new Waiting(entrant, partitions, write));
        if (line.size() == 1) {
            advance(entrant.identity().id(), line);
        }
    }

    private void advance(long producerId, Queue<Waiting> line) {
        while (!line.isEmpty()) {
            Waiting first = line.element();
            Set<PartitionId> unopened = first.partitions().stream()
                    .filter(partition -> replicas.leader(partition) != null
                            && !isOpen(partition, first.entrant().identity()))
                    .collect(Collectors.toCollection(LinkedHashSet::new));
            if (!unopened.isEmpty()) {
                ask(first.entrant(), unopened, outcome -> {
                    judgeFirst(line, partition -> unopened.contains(partition) ? outcome : UNKNOWN);
                    // Or the line would grow for as long as the coordinator is away and the producer keeps trying.
                    while (!isFinal(outcome.error()) && !line.isEmpty()) {
                        judgeFirst(line, partition -> UNKNOWN);
                    }
                    advance(producerId, line);
                });
                return;
            }
            judgeFirst(line, partition -> UNKNOWN);
        }
        lines.remove(producerId);
    }

    private void judgeFirst(Queue<Waiting> line, Function<PartitionId, Outcome> ifNotOpen) {
        Waiting first = line.element();
        first.write().accept(partition -> verdict(partition, first.entrant(), ifNotOpen.apply(partition)));
        line.remove();
    }

    private void ask(Entrant entrant, Set<PartitionId> partitions, Consumer<Outcome> then) {
        ClusterImage image = host.image();
        int coordinator = image.topic(InternalTopic.TRANSACTIONS.topicName())
                .flatMap(topic -> image.partition(InternalTopic.partitionOf(entrant.transactionalId(), topic)))
                .map(Partition::leader)
                .orElse(Partition.NO_LEADER);
        Errands.Include request = new Errands.Include(
                entrant.transactionalId(), entrant.identity(), new Scope(partitions, image.version()), entrant.adds());
        host.calls()
                .ask(
                        coordinator,
                        PeerApi.VERIFY_TRANSACTION,
                        Errands.encode(request),
                        CoordinatorLog.WAIT_MILLIS + 1_000,
                        answer -> then.accept(answer.map(Errands::outcomeIn).orElse(UNKNOWN)));
    }

    private ErrorCode verdict(PartitionId partition, Entrant entrant, Outcome outcome) {
        Leader leader = replicas.leader(partition);
        long producerId = entrant.identity().id();
        if (leader == null || isOpen(partition, entrant.identity())) {
            // With no leader here, the write is refused for that.
            return ErrorCode.NONE;
        }
        if (outcome.error() != ErrorCode.NONE) {
            return isFinal(outcome.error()) ? outcome.error() : UNKNOWN.error();
        }
        if (!leader.log().state().isProducerLoaded(producerId)) {
            leader.log().producers().prefetch(producerId);
            return UNKNOWN.error();
        }
        if (leader.log().state().markerSerial(producerId) >= outcome.serial()) {
            // The transaction's marker has overtaken the answer.
            return entrant.adds() ? ErrorCode.PRODUCER_FENCED : ErrorCode.INVALID_TXN_STATE;
        }
        // The coordinator has opened this transaction, so it is done with any of an earlier epoch.
        return leader.log()
                        .state()
                        .openTransaction(producerId)
                        .filter(earlier -> earlier.epoch() > entrant.identity().epoch()
                                || !markers.abandon(partition, earlier, "which has begun another since"))
                        .isPresent()
                ? UNKNOWN.error()
                : ErrorCode.NONE;
    }

    private static boolean isFinal(ErrorCode error) {
        return switch (error) {
            case NONE, PRODUCER_FENCED, INVALID_TXN_STATE, INVALID_PRODUCER_ID_MAPPING, INVALID_REQUEST -> true;
            default -> false;
        };
    }

    /** With a later epoch the write belongs to the next transaction, and has to wait for this one's marker. */
    private boolean isOpen(PartitionId partition, Identity identity) {
        Leader leader = replicas.leader(partition);
        return leader != null
                && leader.log()
                        .state()
                        .openTransaction(identity.id())
                        .filter(open -> open.epoch() == identity.epoch())
                        .isPresent();
    }
}
