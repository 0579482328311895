package io.tideline.broker.transaction;

import io.tideline.broker.group.GroupHost;
import io.tideline.log.replication.Leader;
import io.tideline.log.replication.Replicas;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.Partition;
import io.tideline.metadata.topic.InternalTopic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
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

    private final Replicas replicas;
    private final GroupHost host;

    /** By producer. A write waits behind an earlier one that is asking, or it would overtake that. */
    private final Map<Long, Queue<Waiting>> lines = new HashMap<>();

    Gate(Replicas replicas, GroupHost host) {
        this.replicas = replicas;
        this.host = host;
    }

    /**
     * Calls {@code write} with a verdict on each partition, which holds only during that call. It is {@code NONE},
     * {@code PRODUCER_FENCED}, {@code INVALID_TXN_STATE}, {@code INVALID_PRODUCER_ID_MAPPING}, or for "try again"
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
                    first.write()
                            .accept(partition -> verdict(
                                    partition,
                                    first.entrant().identity(),
                                    unopened.contains(partition)
                                            ? outcome
                                            : Outcome.of(ErrorCode.COORDINATOR_NOT_AVAILABLE)));
                    line.remove();
                    advance(producerId, line);
                });
                return;
            }
            first.write()
                    .accept(partition -> verdict(
                            partition, first.entrant().identity(), Outcome.of(ErrorCode.COORDINATOR_NOT_AVAILABLE)));
            line.remove();
        }
        lines.remove(producerId);
    }

    private void ask(Entrant entrant, Set<PartitionId> partitions, Consumer<Outcome> then) {
        ClusterImage image = host.image();
        int coordinator = image.topic(InternalTopic.TRANSACTIONS.topicName())
                .flatMap(topic -> image.partition(InternalTopic.partitionOf(entrant.transactionalId(), topic)))
                .map(Partition::leader)
                .orElse(Partition.NO_LEADER);
        Errands.Include request = new Errands.Include(
                entrant.transactionalId(), entrant.identity(), new Scope(partitions, image.version()), entrant.adds());
        replicas.ask(
                coordinator,
                Errands.encode(request),
                TransactionCoordinator.WAIT_MILLIS + 1_000,
                answer -> then.accept(answer.map(Errands::outcomeIn)
                        .orElseGet(() -> Outcome.of(ErrorCode.COORDINATOR_NOT_AVAILABLE))));
    }

    private ErrorCode verdict(PartitionId partition, Identity identity, Outcome outcome) {
        Leader leader = replicas.leader(partition);
        if (leader == null || isOpen(partition, identity)) {
            // With no leader here, the write is refused for that.
            return ErrorCode.NONE;
        }
        return switch (outcome.error()) {
            // The answer is old news if the transaction's marker has come meanwhile.
            case NONE ->
                leader.log().state().markerSerial(identity.id()) < outcome.serial()
                        ? ErrorCode.NONE
                        : ErrorCode.INVALID_TXN_STATE;
            case PRODUCER_FENCED, INVALID_TXN_STATE, INVALID_PRODUCER_ID_MAPPING -> outcome.error();
            default -> ErrorCode.COORDINATOR_NOT_AVAILABLE;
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
