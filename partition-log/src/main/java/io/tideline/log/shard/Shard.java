package io.tideline.log.shard;

import io.tideline.log.producers.PartitionProducer;
import io.tideline.log.state.EpochEnd;
import io.tideline.log.state.LogView;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.record.RecordBatch;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One event loop and the replicas that it owns, as request handlers see them. {@link #execute} and {@link #whenRoom}
 * are for any thread, and all else is for that loop alone.
 */
public interface Shard extends Executor {
    /** What a client sends for a leader epoch that it does not want checked. */
    int ANY_EPOCH = -1;

    /** Returns the way to cancel the task. */
    Runnable schedule(Runnable task, long delayMillis);

    /** Runs a task that appends on the loop, in the order of these calls, once there is memory for it. */
    void whenRoom(Runnable task);

    /**
     * Calls back, in order for each producer, once these producers' sequences are in memory. They stay there until the
     * callback runs the {@code Runnable} that it is given.
     */
    void whenProducersLoaded(Supplier<List<PartitionProducer>> producers, Consumer<Runnable> then);

    /** Whether the partition's leader is here, in the leader epoch that the client knows. */
    boolean leads(PartitionId partition, int clientsLeaderEpoch);

    /** Appends a batch that has been validated, unless a rule of the partition refuses it. */
    PendingAppend append(PartitionId partition, RecordBatch batch, AppendOptions options);

    /** Empty if there is no replica here from which that consumer may read. */
    Optional<ReplicaReader> read(PartitionId partition, ReadPosition position);

    /** For a partition that it {@link #leads}. A lookup by time calls back from the disk, and the others at once. */
    void findOffset(PartitionId partition, OffsetQuery query, Consumer<OffsetQuery.Result> then);

    /** For a partition that it {@link #leads}. Where that leader epoch's records end, and empty for a later epoch. */
    Optional<EpochEnd> endOfEpoch(PartitionId partition, int leaderEpoch);

    /**
     * For a partition that it {@link #leads}. Calls back once the new log start offset is durable on every in-sync replica.
     * Returns the way to stop waiting.
     *
     * @param offset empty for the high watermark
     */
    Runnable deleteRecords(PartitionId partition, OptionalLong offset, Consumer<RecordDeletion.Result> then);

    /** The log of the replica here, whatever its role. */
    Optional<LogView> log(PartitionId partition);

    /** The size of each replica here, in bytes. */
    Map<PartitionId, Long> sizes();
}
