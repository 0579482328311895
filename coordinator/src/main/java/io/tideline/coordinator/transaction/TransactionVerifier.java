package io.tideline.coordinator.transaction;

import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.coordinator.runtime.CoordinatorLog;
import io.tideline.log.replication.Leader;
import io.tideline.log.replication.Replicas;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.ThreadOwner;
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
 * Admits a transactional write only to a partition that is part of an open transaction, so that a marker is certain to
 * follow it (KIP-890). The first write to each partition asks the coordinator. Owned by the shard's loop.
 */
public final class TransactionVerifier {
    /**
     * The producer of a write.
     *
     * @param adds whether the write adds its partitions to the transaction. An older producer must have added them
     *     before.
     */
    public record Writer(String transactionalId, ProducerIdAndEpoch identity, boolean adds) {}

    private record Waiting(
            Writer writer, List<PartitionId> partitions, Consumer<Function<PartitionId, ErrorCode>> write) {}

    private static final TransactionResult UNKNOWN = TransactionResult.of(ErrorCode.COORDINATOR_NOT_AVAILABLE);

    private final Replicas replicas;
    private final CoordinatorContext host;
    private final MarkerWriter markers;
    private final ThreadOwner owner = new ThreadOwner("the transaction verifier");

    /**
     * The waiting writes, by producer id. A write queues behind one that is being verified, so that it cannot overtake
     * it.
     */
    private final Map<Long, Queue<Waiting>> queues = new HashMap<>();

    TransactionVerifier(Replicas replicas, CoordinatorContext host, MarkerWriter markers) {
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
    public void verify(Writer writer, List<PartitionId> partitions, Consumer<Function<PartitionId, ErrorCode>> write) {
        owner.check();
        Queue<Waiting> queue = queues.computeIfAbsent(writer.identity().id(), any -> new ArrayDeque<>());
        queue.add(new Waiting(writer, partitions, write));
        if (queue.size() == 1) {
            advance(writer.identity().id(), queue);
        }
    }

    private void advance(long producerId, Queue<Waiting> queue) {
        while (!queue.isEmpty()) {
            Waiting first = queue.element();
            Set<PartitionId> unopened = first.partitions().stream()
                    .filter(partition -> replicas.leader(partition) != null
                            && !isOpen(partition, first.writer().identity()))
                    .collect(Collectors.toCollection(LinkedHashSet::new));
            if (!unopened.isEmpty()) {
                ask(first.writer(), unopened, result -> {
                    judgeFirst(queue, partition -> unopened.contains(partition) ? result : UNKNOWN);
                    // Fail the rest too, or the queue would grow for as long as the coordinator is away and the
                    // producer retries.
                    while (!isFinal(result.error()) && !queue.isEmpty()) {
                        judgeFirst(queue, partition -> UNKNOWN);
                    }
                    advance(producerId, queue);
                });
                return;
            }
            judgeFirst(queue, partition -> UNKNOWN);
        }
        queues.remove(producerId);
    }

    private void judgeFirst(Queue<Waiting> queue, Function<PartitionId, TransactionResult> ifNotOpen) {
        owner.check();
        Waiting first = queue.element();
        first.write().accept(partition -> verdict(partition, first.writer(), ifNotOpen.apply(partition)));
        queue.remove();
    }

    private void ask(Writer writer, Set<PartitionId> partitions, Consumer<TransactionResult> then) {
        ClusterImage image = host.image();
        int coordinator = image.topic(InternalTopic.TRANSACTIONS.topicName())
                .flatMap(topic -> image.partition(InternalTopic.partitionOf(writer.transactionalId(), topic)))
                .map(PartitionMetadata::leader)
                .orElse(PartitionMetadata.NO_LEADER);
        TransactionCalls.Include request = new TransactionCalls.Include(
                writer.transactionalId(),
                writer.identity(),
                new TransactionPartitions(partitions, image.version()),
                writer.adds());
        host.calls()
                .ask(
                        coordinator,
                        PeerApi.VERIFY_TRANSACTION,
                        TransactionCalls.encode(request),
                        CoordinatorLog.WAIT_MILLIS + 1_000,
                        answer -> then.accept(
                                answer.map(TransactionCalls::resultIn).orElse(UNKNOWN)));
    }

    private ErrorCode verdict(PartitionId partition, Writer writer, TransactionResult result) {
        Leader leader = replicas.leader(partition);
        long producerId = writer.identity().id();
        if (leader == null || isOpen(partition, writer.identity())) {
            // If this node is not the leader, the append itself refuses the write.
            return ErrorCode.NONE;
        }
        if (result.error() != ErrorCode.NONE) {
            return isFinal(result.error()) ? result.error() : UNKNOWN.error();
        }
        if (!leader.log().state().isProducerLoaded(producerId)) {
            leader.log().producers().prefetch(producerId);
            return UNKNOWN.error();
        }
        if (leader.log().state().markerSerial(producerId) >= result.serial()) {
            // The transaction's marker has overtaken the answer.
            return writer.adds() ? ErrorCode.PRODUCER_FENCED : ErrorCode.INVALID_TXN_STATE;
        }
        // The coordinator has opened this transaction, so any that is open at an earlier epoch is hanging.
        return leader.log()
                        .state()
                        .openTransaction(producerId)
                        .filter(earlier -> earlier.epoch() > writer.identity().epoch()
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
    private boolean isOpen(PartitionId partition, ProducerIdAndEpoch identity) {
        Leader leader = replicas.leader(partition);
        return leader != null
                && leader.log()
                        .state()
                        .openTransaction(identity.id())
                        .filter(open -> open.epoch() == identity.epoch())
                        .isPresent();
    }
}
