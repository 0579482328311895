package io.tideline.broker.api.fetch;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.tideline.broker.api.VersionedErrors;
import io.tideline.broker.routing.LeaderLookup;
import io.tideline.broker.routing.PartitionRouter;
import io.tideline.log.segment.Records;
import io.tideline.log.shard.ReadPosition;
import io.tideline.log.shard.ReplicaReader;
import io.tideline.log.shard.Shard;
import io.tideline.log.state.LogView;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.FetchRequest.FetchPartition;
import io.tideline.protocol.message.FetchResponse.EpochEndOffset;
import io.tideline.protocol.message.FetchResponse.LeaderIdAndEpoch;
import io.tideline.protocol.message.FetchResponse.PartitionData;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One partition's share of a Fetch request. A long poll goes on from what it has, and reads nothing twice. */
final class PartitionRead {
    private static final int NONE = -1;

    private final FetchPartition asked;
    private final List<ByteBuf> gathered = new ArrayList<>();
    private final boolean onlyCommitted;
    private final AbortedTransactions aborted = new AbortedTransactions();

    private @Nullable ReplicaReader reader;
    private int preferredReplica = NONE;

    /** Why there is no reader. */
    private ErrorCode refusal = ErrorCode.NONE;

    private LeaderLookup.@Nullable Redirect redirect;
    private int gatheredBytes;

    PartitionRead(FetchPartition asked, boolean onlyCommitted) {
        this.onlyCommitted = onlyCommitted;
        this.asked = asked;
    }

    /**
     * Finds the replica to read from.
     *
     * @param rack the consumer's, or empty
     */
    void locate(Shard shard, PartitionRouter router, PartitionId id, String rack) {
        ReadPosition position = new ReadPosition(
                asked.fetchOffset(),
                asked.lastFetchedEpoch(),
                asked.currentLeaderEpoch(),
                onlyCommitted,
                !rack.isEmpty());
        reader = shard.read(id, position).orElse(null);
        if (reader == null) {
            LeaderLookup.NotLed notLed = router.notLed(id, asked.currentLeaderEpoch());
            refusal = notLed.error();
            redirect = notLed.redirect();
        } else if (!rack.isEmpty() && reader.mayRedirect()) {
            preferredReplica =
                    router.followerIn(rack, id, reader::isReplicatingTo).orElse(NONE);
        }
    }

    boolean isPastTheEnd() {
        return reader != null && reader.isPastTheEnd();
    }

    /** As {@link ReplicaReader#recheck}. */
    void recheck(PartitionRouter router) {
        if (reader != null && reader.recheck()) {
            redirect = router.redirect(reader.partition());
        }
    }

    /** In place of {@link #locate}. */
    void refuse(ErrorCode cause) {
        refusal = cause;
    }

    /** For one that has a replica to read from, as each has that is not settled. */
    ReplicaReader reader() {
        return Objects.requireNonNull(reader);
    }

    LeaderLookup.@Nullable Redirect redirect() {
        return redirect;
    }

    /** Whether the client has something to act on that waiting will not change. */
    boolean isSettled() {
        return reader == null || reader.isSettled() || preferredReplica != NONE;
    }

    boolean hasUnread() {
        return reader != null && preferredReplica == NONE && reader.hasUnread();
    }

    boolean hasRecords() {
        return gatheredBytes > 0;
    }

    /** How much more the client wants of this partition. */
    int roomBytes() {
        return (int) Math.max(0, (long) asked.partitionMaxBytes() - gatheredBytes);
    }

    /**
     * Drops batches that are all empty, and says so, unless they are the last. Some clients never get past an answer
     * that has nothing else, yet all need the last batch to see that they have reached the end.
     *
     * @param needsRecord whether the client would rather wait for a record than have even the last batch by itself
     */
    boolean skips(Records empty, boolean needsRecord) {
        boolean skips = empty.endOffset() < reader().endOffset() || (needsRecord && gatheredBytes == 0);
        if (skips) {
            empty.bytes().release();
            reader().skip(empty);
        }
        return skips;
    }

    void add(Records records) {
        reader().take(records);
        if (onlyCommitted) {
            aborted.add(records);
        }
        gathered.add(records.bytes());
        gatheredBytes += records.bytes().readableBytes();
    }

    /** Hands the gathered bytes over to the response. */
    PartitionData toResponse(int version) {
        PartitionData.Builder data = PartitionData.builder()
                .partitionIndex(asked.partition())
                .highWatermark(-1)
                .records(Unpooled.EMPTY_BUFFER);
        if (!isSettled() && gatheredBytes == 0) {
            reader().checkEmptyAnswer();
        }
        ErrorCode error = reader == null ? refusal : reader.error();
        if (error != ErrorCode.NONE) {
            gathered.forEach(ByteBuf::release);
            if (redirect != null) {
                data.currentLeader(new LeaderIdAndEpoch(redirect.leader().id(), redirect.leaderEpoch()));
            }
            return data.errorCode(VersionedErrors.ofFetch(error, version).code())
                    .build();
        }
        reader().divergence().ifPresent(end -> data.divergingEpoch(new EpochEndOffset(end.epoch(), end.endOffset())));
        LogView log = reader().log();
        return data.preferredReadReplica(preferredReplica)
                .highWatermark(log.highWatermark())
                .lastStableOffset(log.lastStableOffset())
                .abortedTransactions(onlyCommitted ? aborted.entries() : null)
                .logStartOffset(log.startOffset())
                .records(batchesToSend())
                .build();
    }

    private ByteBuf batchesToSend() {
        ByteBuf batches = Unpooled.wrappedBuffer(Integer.MAX_VALUE, gathered.toArray(ByteBuf[]::new));
        if (hasUnread() && EmptyBatches.areAll(batches)) {
            // They were the log's last when the wait began, and what has come since did not fit behind them.
            batches.release();
            return Unpooled.EMPTY_BUFFER;
        }
        return EmptyBatches.dropAllButLast(batches);
    }
}
