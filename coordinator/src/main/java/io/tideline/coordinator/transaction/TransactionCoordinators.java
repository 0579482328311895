package io.tideline.coordinator.transaction;

import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.coordinator.memory.HeapShare;
import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.coordinator.runtime.CoordinatorPartition;
import io.tideline.coordinator.runtime.CoordinatorRuntime;
import io.tideline.log.replication.Replicas;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * A node's transaction coordinators, one for each partition of the transaction topic that it leads, and the
 * {@link TransactionVerifier} for its own partitions. Owned by the shard's loop.
 */
public final class TransactionCoordinators {
    /** Every record repeats the id. */
    public static final int MAX_ID_CHARS = 1_024;

    private static final long LONGEST_SWEEP_MILLIS = 30_000;
    private static final long TICK_MILLIS = 100;

    private final TransactionConfig config;
    private final Replicas replicas;
    private final CoordinatorContext host;
    private final LongSupplier newProducerIds;
    private final MarkerWriter markers;
    private final TransactionVerifier verifier;
    private final HangingTransactions hanging;
    private final TransactionalIdEviction eviction;
    private final CoordinatorRuntime<TransactionCoordinator> runtime;
    private boolean ticking;
    private boolean sweeping;

    public TransactionCoordinators(
            TransactionConfig config,
            Replicas replicas,
            CoordinatorContext host,
            GroupCoordinators groups,
            LongSupplier newProducerIds,
            MeterRegistry meters) {
        this.config = config;
        this.replicas = replicas;
        this.host = host;
        this.newProducerIds = newProducerIds;
        this.markers = new MarkerWriter(replicas, host, groups);
        this.verifier = new TransactionVerifier(replicas, host, markers);
        this.hanging = new HangingTransactions(replicas, host, markers);
        HeapShare share = new HeapShare(
                "transactional ids", config.maxHeapBytes(), host::schedule, "tideline.transaction", meters);
        this.runtime =
                new CoordinatorRuntime<>(InternalTopic.TRANSACTIONS, replicas, host, share, this::newCoordinator);
        this.eviction = new TransactionalIdEviction(config, host, runtime.all(), meters);
        TransactionCalls.serve(host.calls(), new Server());
    }

    public TransactionVerifier verifier() {
        return verifier;
    }

    /** Call it after the replicas have applied new metadata. */
    public void onMetadata() {
        if (!sweeping
                && host.image().topic(InternalTopic.TRANSACTIONS.topicName()).isPresent()) {
            sweeping = true;
            sweep();
        }
        runtime.onMetadata();
    }

    /**
     * Runs {@code action} on an id's coordinator if it is on this node and loaded. Otherwise passes the error for the
     * client to {@code otherwise}.
     */
    public void with(String id, Consumer<TransactionCoordinator> action, Consumer<ErrorCode> otherwise) {
        if (id.isEmpty() || id.length() > MAX_ID_CHARS) {
            otherwise.accept(ErrorCode.INVALID_REQUEST);
        } else {
            runtime.with(id, action, otherwise);
        }
    }

    /**
     * Aborts a transaction for an operator, in one partition that this node leads, without involving its coordinator.
     */
    public void abortByHand(PartitionId partition, ProducerIdAndEpoch producer, Consumer<ErrorCode> reply) {
        markers.abortByHand(partition, Objects.requireNonNull(replicas.leader(partition)), producer, reply);
    }

    /** Empty while any coordinator is loading, since the list would be incomplete. */
    public Optional<Map<String, TransactionMetadata>> list() {
        return runtime.availableUnlessLoading().map(coordinators -> {
            Map<String, TransactionMetadata> all = new TreeMap<>();
            coordinators.forEach(coordinator -> coordinator.forEach(all::put));
            return all;
        });
    }

    private TransactionCoordinator newCoordinator(CoordinatorPartition partition) {
        return new TransactionCoordinator(
                partition, config, host, markers, newProducerIds, eviction, this::keepTicking);
    }

    private void sweep() {
        hanging.sweep();

        host.schedule(
                this::sweep, Math.min(LONGEST_SWEEP_MILLIS, config.maxTimeout().toMillis() / 4 + TICK_MILLIS));
    }

    private void keepTicking() {
        if (!ticking) {
            ticking = true;
            host.schedule(this::tick, TICK_MILLIS);
        }
    }

    private void tick() {
        ticking = false;
        for (TransactionCoordinator coordinator : runtime.all()) {
            if (coordinator.tick()) {
                keepTicking();
            }
        }
    }

    private final class Server implements TransactionCalls.Server {
        @Override
        public void include(TransactionCalls.Include request, Consumer<TransactionResult> reply) {
            with(
                    request.id(),
                    coordinator ->
                            coordinator.include(request.id(), request.sender(), request.scope(), request.adds(), reply),
                    error -> reply.accept(TransactionResult.of(error)));
        }

        @Override
        public void mark(TransactionCalls.Mark request, Consumer<List<PartitionId>> reply) {
            markers.append(request, reply);
        }

        @Override
        public void claim(TransactionCalls.Claim request, Consumer<List<TransactionCalls.Opening>> reply) {
            TransactionCoordinator coordinator =
                    runtime.availableAt(request.coordinator()).orElse(null);
            if (coordinator == null) {
                // This node cannot tell, so it claims them all, and none is aborted.
                reply.accept(request.openings());
            } else {
                coordinator.claim(Set.copyOf(request.openings()), reply);
            }
        }
    }
}
