package io.tideline.coordinator.transaction;

import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.log.replication.AppendResult;
import io.tideline.log.replication.CommitOutcome;
import io.tideline.log.replication.Leader;
import io.tideline.log.replication.Replicas;
import io.tideline.log.state.TransactionRange;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.peer.PeerApi;
import io.tideline.protocol.record.Marker;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes transaction markers. It sends them to partition leaders for this node's coordinators, and appends them to
 * local partitions for any coordinator. Owned by the shard's loop.
 */
final class MarkerWriter {
    /** Markers are idempotent, so the timeout is short: a silent node, or its successor, is soon asked again. */
    private static final long WAIT_MILLIS = 1_000;

    private static final Logger LOG = LoggerFactory.getLogger(MarkerWriter.class);

    private static final long FIRST_PAUSE_MILLIS = 10;
    private static final long LONGEST_PAUSE_MILLIS = 200;

    private final Replicas replicas;
    private final CoordinatorContext host;
    private final GroupCoordinators groups;

    MarkerWriter(Replicas replicas, CoordinatorContext host, GroupCoordinators groups) {
        this.replicas = replicas;
        this.host = host;
        this.groups = groups;
    }

    /** Calls {@code then}, never synchronously, once the marker is committed in every partition that still exists. */
    void write(Marker marker, TransactionPartitions scope, BooleanSupplier givenUp, Runnable then) {
        new Delivery(marker, scope, givenUp, then).send(scope.partitions(), FIRST_PAUSE_MILLIS);
    }

    /** Answers within {@link #WAIT_MILLIS}, with the partitions in which the marker is committed by then. */
    void append(TransactionCalls.Mark request, Consumer<List<PartitionId>> reply) {
        Appending appending = new Appending(reply);
        request.partitions().forEach(partition -> appending.append(request.marker(), partition));
        appending.onOneSettled();
    }

    /** Aborts what a producer has open in a partition that this node leads, and answers once that is committed. */
    void abortByHand(PartitionId partition, Leader leader, ProducerIdAndEpoch producer, Consumer<ErrorCode> reply) {
        TransactionRange open =
                leader.log().state().openTransaction(producer.id()).orElse(null);
        if (open != null && open.epoch() != producer.epoch()) {
            reply.accept(ErrorCode.INVALID_PRODUCER_EPOCH);
            return;
        }
        if (open != null && !abandon(partition, open, "as an operator has asked")) {
            reply.accept(ErrorCode.NOT_ENOUGH_REPLICAS);
            return;
        }
        // Wait even if nothing is open, since an earlier attempt's marker may be uncommitted.
        leader.awaitCommit(
                leader.log().state().endOffset(),
                outcome -> reply.accept(
                        switch (outcome) {
                            case COMMITTED -> ErrorCode.NONE;
                            case LEADERSHIP_ENDED -> ErrorCode.NOT_LEADER_OR_FOLLOWER;
                            case TOO_FEW_IN_SYNC -> ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND;
                        }));
    }

    /**
     * Aborts a transaction whose marker will never come, unless it has changed. Returns whether the marker was
     * appended.
     */
    boolean abandon(PartitionId partition, TransactionRange hanging, String reason) {
        Leader leader = replicas.leader(partition);
        if (leader == null || !leader.log().state().openTransactions().contains(hanging)) {
            return false;
        }
        long serial = leader.log().state().markerSerial(hanging.producerId());
        boolean appended = appendTo(
                leader,
                partition,
                new Marker(hanging.producerId(), (short) hanging.epoch(), false, Marker.NO_COORDINATOR, serial));
        if (appended) {
            LOG.warn(
                    "Aborting the transaction of producer {} at offset {} of {}, {}",
                    hanging.producerId(),
                    hanging.firstOffset(),
                    leader.log().name(),
                    reason);
        }
        return appended;
    }

    private boolean appendTo(Leader leader, PartitionId partition, Marker marker) {
        BooleanSupplier append =
                () -> leader.append(marker.toBatch(host.nowMillis()), true) instanceof AppendResult.Appended;
        return isOffsetsPartition(partition)
                ? groups.onMarker(partition.index(), marker, append)
                : append.getAsBoolean();
    }

    private boolean isOffsetsPartition(PartitionId partition) {
        return host.image()
                .topic(InternalTopic.OFFSETS.topicName())
                .filter(topic -> topic.id().equals(partition.topicId()))
                .isPresent();
    }

    private final class Appending {
        private final Consumer<List<PartitionId>> reply;
        private final List<PartitionId> done = new ArrayList<>();
        private final List<Runnable> waits = new ArrayList<>();
        private int unsettled = 1;
        private boolean answered;

        Appending(Consumer<List<PartitionId>> reply) {
            this.reply = reply;
            host.schedule(this::answer, WAIT_MILLIS);
        }

        void append(Marker marker, PartitionId partition) {
            Leader leader = replicas.leader(partition);
            if (leader != null && appendTo(leader, partition, marker)) {
                unsettled++;
                waits.add(leader.awaitCommit(leader.log().state().endOffset(), outcome -> {
                    if (outcome == CommitOutcome.COMMITTED) {
                        done.add(partition);
                    }
                    onOneSettled();
                }));
            }
        }

        void onOneSettled() {
            if (--unsettled == 0) {
                waits.clear();
                answer();
            }
        }

        private void answer() {
            if (!answered) {
                answered = true;
                waits.forEach(Runnable::run);
                reply.accept(done);
            }
        }
    }

    /** Delivers one transaction's markers. Each leader is called and retried independently of the others. */
    private final class Delivery {
        private final Marker marker;
        private final long metadataVersion;
        private final Set<PartitionId> left;
        private final BooleanSupplier givenUp;
        private final Runnable then;
        private boolean over;

        Delivery(Marker marker, TransactionPartitions scope, BooleanSupplier givenUp, Runnable then) {
            this.marker = marker;
            this.metadataVersion = scope.metadataVersion();
            this.left = new HashSet<>(scope.partitions());
            this.givenUp = givenUp;
            this.then = then;
        }

        void send(Collection<PartitionId> partitions, long pauseMillis) {
            if (givenUp.getAsBoolean()) {
                return;
            }
            ClusterImage image = host.image();
            Map<Integer, List<PartitionId>> byLeader = new TreeMap<>();
            for (PartitionId id : partitions) {
                Optional<PartitionMetadata> partition = image.partition(id);
                if (partition.isEmpty() && image.version() >= metadataVersion) {
                    left.remove(id);
                } else {
                    byLeader.computeIfAbsent(
                                    partition.map(PartitionMetadata::leader).orElse(PartitionMetadata.NO_LEADER),
                                    any -> new ArrayList<>())
                            .add(id);
                }
            }
            byLeader.forEach((node, led) -> host.calls()
                    .ask(
                            node,
                            PeerApi.WRITE_MARKERS,
                            TransactionCalls.encode(new TransactionCalls.Mark(marker, led)),
                            2 * WAIT_MILLIS,
                            answer -> {
                                answer.map(TransactionCalls::markedIn).ifPresent(done -> done.forEach(left::remove));
                                List<PartitionId> again =
                                        led.stream().filter(left::contains).toList();
                                if (again.isEmpty()) {
                                    finishIfDone();
                                } else {
                                    host.schedule(
                                            () -> send(again, Math.min(LONGEST_PAUSE_MILLIS, 2 * pauseMillis)),
                                            pauseMillis);
                                }
                            }));
            if (byLeader.isEmpty()) {
                host.schedule(this::finishIfDone, 0);
            }
        }

        private void finishIfDone() {
            if (left.isEmpty() && !over && !givenUp.getAsBoolean()) {
                over = true;
                then.run();
            }
        }
    }
}
