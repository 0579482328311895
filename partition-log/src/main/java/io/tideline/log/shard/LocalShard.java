package io.tideline.log.shard;

import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.log.producers.PartitionProducer;
import io.tideline.log.replication.Leader;
import io.tideline.log.replication.ReplicaRole;
import io.tideline.log.replication.Replicas;
import io.tideline.log.state.EpochEnd;
import io.tideline.log.state.LogView;
import io.tideline.log.store.LogStore;
import io.tideline.log.store.ReplicaLog;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.record.RecordBatch;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The {@link Shard} over one {@link LogStore} and its {@link Replicas}. */
public final class LocalShard implements Shard {
    private final LogStore store;
    private final Replicas replicas;
    private final ShardContext context;
    private final ReadFailures readFailures;

    public LocalShard(LogStore store, Replicas replicas, ShardContext context, MeterRegistry meters) {
        this.store = store;
        this.replicas = replicas;
        this.context = context;
        this.readFailures = new ReadFailures(store::nowMillis, meters);
    }

    @Override
    public void execute(Runnable task) {
        context.execute(task);
    }

    @Override
    public Runnable schedule(Runnable task, long delayMillis) {
        return context.scheduleCancellable(task, delayMillis);
    }

    @Override
    public void whenRoom(Runnable task) {
        context.execute(() -> store.whenRoom(task));
    }

    @Override
    public void whenProducersLoaded(Supplier<List<PartitionProducer>> producers, Consumer<Runnable> then) {
        store.producerLoads().whenLoaded(producers, then);
    }

    @Override
    public boolean leads(PartitionId partition, int clientsLeaderEpoch) {
        return isAt(replicas.leader(partition), clientsLeaderEpoch);
    }

    @Override
    public PendingAppend append(PartitionId partition, RecordBatch batch, AppendOptions options) {
        return new PendingAppend(replicas.leader(partition), batch, options, context, store::nowMillis);
    }

    @Override
    public Optional<ReplicaReader> read(PartitionId partition, ReadPosition position) {
        Leader leader = replicas.leader(partition);
        if (leader != null && isAt(leader, position.leaderEpoch())) {
            return Optional.of(new ReplicaReader(leader, position, context, readFailures));
        }
        // A node without a controller might not learn that it has fallen out of sync. Only the leader may say that a
        // position is wrong, so a follower sends such a consumer back to it.
        return Optional.ofNullable(position.allowsFollower() ? replicas.readableFollower(partition) : null)
                .filter(follower -> context.hasController() && isAt(follower, position.leaderEpoch()))
                .map(follower -> new ReplicaReader(follower, position, context, readFailures))
                .filter(reader -> !reader.isSettled());
    }

    @Override
    public void findOffset(PartitionId partition, OffsetQuery query, Consumer<OffsetQuery.Result> then) {
        query.run(leaderOf(partition), readFailures, then);
    }

    @Override
    public Optional<EpochEnd> endOfEpoch(PartitionId partition, int leaderEpoch) {
        return leaderOf(partition).endOf(leaderEpoch);
    }

    @Override
    public Runnable deleteRecords(PartitionId partition, OptionalLong offset, Consumer<RecordDeletion.Result> then) {
        return new RecordDeletion(leaderOf(partition), then).start(offset);
    }

    @Override
    public Optional<LogView> log(PartitionId partition) {
        return store.log(partition).map(ReplicaLog::state);
    }

    @Override
    public Map<PartitionId, Long> sizes() {
        return store.logs().stream().collect(Collectors.toMap(log -> log.name().partition(), ReplicaLog::sizeBytes));
    }

    private Leader leaderOf(PartitionId partition) {
        return Objects.requireNonNull(
                replicas.leader(partition), "a request reached a shard that does not lead its partition");
    }

    private static boolean isAt(@Nullable ReplicaRole role, int clientsLeaderEpoch) {
        return role != null && (clientsLeaderEpoch < 0 || clientsLeaderEpoch == role.epoch());
    }
}
