package io.tideline.broker.api.produce;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.tideline.broker.routing.LeaderLookup;
import io.tideline.broker.routing.MetadataCache;
import io.tideline.broker.routing.PartitionRouter;
import io.tideline.coordinator.transaction.ProducerIdAndEpoch;
import io.tideline.log.producers.PartitionProducer;
import io.tideline.log.shard.AppendOptions;
import io.tideline.log.shard.PendingAppend;
import io.tideline.log.shard.Shard;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.topic.AppendRules;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.ProduceRequest.PartitionProduceData;
import io.tideline.protocol.message.ProduceResponse;
import io.tideline.protocol.message.ProduceResponse.LeaderIdAndEpoch;
import io.tideline.protocol.message.ProduceResponse.PartitionProduceResponse;
import io.tideline.protocol.record.BatchValidator;
import io.tideline.protocol.record.BatchVerdict;
import io.tideline.protocol.record.RecordBatch;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One partition's share of a Produce request. It is validated on the connection's loop or a codec's thread, and then
 * moves to the shard's loop.
 */
final class PartitionWrite {
    private static final Refusal NO_SUCH_PARTITION =
            new Refusal(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, "There is no such topic or partition.");
    private final String topicName;
    private final @Nullable Topic topic;
    private final int index;
    private final ByteBuf records;

    private @Nullable IncomingBatch incoming;
    private List<BatchVerdict.RecordError> recordErrors = List.of();

    private @Nullable Refusal refusal;
    private @Nullable PendingAppend append;
    private boolean startsAtZero;

    PartitionWrite(String topicName, @Nullable Topic topic, PartitionProduceData data) {
        this.topicName = topicName;
        this.topic = topic;
        this.index = data.index();
        this.records = Objects.requireNonNullElse(data.records(), Unpooled.EMPTY_BUFFER);
    }

    /** Runs the checks that need no decompression. */
    void validate(BatchValidator validator, MetadataCache metadata, boolean zstdAllowed) {
        Optional<Refusal> internal = InternalTopic.checkWrite(topicName);
        if (internal.isPresent()) {
            refusal = internal.get();
        } else if (topic == null || index < 0 || index >= topic.partitions().size()) {
            refusal = NO_SUCH_PARTITION;
        } else {
            AppendRules rules = metadata.settings().appendRules(topic);
            incoming = new IncomingBatch(
                    records,
                    rules,
                    metadata.isSureOfTime()
                            ? rules.at(metadata.nowMillis(), zstdAllowed)
                            : rules.atAnyTime(zstdAllowed));
            incoming.begin(validator);
            takeVerdict(incoming);
        }
    }

    boolean needsInflating() {
        return incoming != null && incoming.needsInflating();
    }

    void inflate(BatchValidator validator) {
        if (incoming != null) {
            incoming.inflate(validator);
            takeVerdict(incoming);
        }
    }

    /** As {@link IncomingBatch#roomToRecode}. */
    int roomToRecode() {
        return incoming == null ? 0 : incoming.roomToRecode();
    }

    /** As {@link IncomingBatch#recode}. */
    int recode(int roomBytes) {
        if (incoming == null) {
            return 0;
        }
        int takenBytes = incoming.recode(roomBytes);
        takeVerdict(incoming);
        return takenBytes;
    }

    /** To be called once, when the batch has been appended or never will be. */
    void release() {
        if (incoming != null) {
            incoming.release();
        }
    }

    void refuse(Refusal why) {
        refusal = why;
    }

    /** False also for one that has been refused. */
    boolean isTransactional() {
        return refusal == null && batch().isTransactional();
    }

    /** Empty for a batch that has been refused, or has no producer id. */
    Optional<PartitionProducer> writer() {
        return refusal == null && batch().producerId() >= 0
                ? Optional.of(new PartitionProducer(id(), batch().producerId()))
                : Optional.empty();
    }

    ProducerIdAndEpoch identity() {
        return new ProducerIdAndEpoch(batch().producerId(), batch().producerEpoch());
    }

    /** By the id that the batch was checked against, in case the name has passed to another topic since. */
    PartitionId id() {
        return new PartitionId(Objects.requireNonNull(topic).id(), index);
    }

    /** Takes the transaction verifier's verdict. With an epoch for each transaction, the first batch has sequence 0. */
    void admit(ErrorCode verdict, boolean hasOwnEpoch, boolean knowsAbortable) {
        startsAtZero = hasOwnEpoch;
        refusal = switch (verdict) {
            case NONE -> null;
            case PRODUCER_FENCED ->
                new Refusal(
                        ErrorCode.INVALID_PRODUCER_EPOCH,
                        "The transaction has ended or timed out, or another producer has taken over its id.");
            case INVALID_TXN_STATE ->
                new Refusal(
                        knowsAbortable ? ErrorCode.TRANSACTION_ABORTABLE : verdict,
                        "The partition is not part of an open transaction.");
            case INVALID_PRODUCER_ID_MAPPING ->
                new Refusal(verdict, "The transactional id does not belong to this producer id.");

            // The one error on which every producer tries again and does nothing else.
            default -> new Refusal(ErrorCode.NOT_ENOUGH_REPLICAS, "The transaction's coordinator is not available.");
        };
    }

    /** Returns how many of the bytes that were sent the log has taken, now or from an earlier attempt. */
    int append(Shard shard, boolean awaitsCommit) {
        if (refusal != null) {
            if (incoming != null && incoming.refusal() != null && !shard.leads(id(), Shard.ANY_EPOCH)) {
                // Only the leader's clock and settings may refuse a batch for good.
                refusal = PendingAppend.NOT_LEADER;
                recordErrors = List.of();
            }
            return 0;
        }
        boolean stampsAppendTime = Objects.requireNonNull(incoming).takesAppendTime();
        append = shard.append(
                id(),
                batch(),
                new AppendOptions(awaitsCommit, stampsAppendTime, startsAtZero, records.readableBytes()));
        return append.isWritten() ? records.readableBytes() : 0;
    }

    /** As {@link PendingAppend#metHandover}. */
    boolean metHandover() {
        return append != null && append.metHandover();
    }

    /** Runs {@code then} once there is nothing more to wait for, which may be at once. */
    void await(Runnable then) {
        if (append == null) {
            then.run();
        } else {
            append.await(then);
        }
    }

    /** Whether it is waiting for nothing but this node's own disk. */
    boolean waitsForNoFollower(ClusterImage image) {
        return append != null
                && append.isAwaitingCommit()
                && image.partition(id())
                        .filter(partition -> partition.isr().size() == 1)
                        .isPresent();
    }

    /** Returns whether it was waiting. */
    boolean stopWaiting() {
        return append != null && append.stopWaiting();
    }

    @Nullable
    Refusal refusal() {
        return append == null ? refusal : append.refusal();
    }

    LeaderLookup.@Nullable Redirect redirect(PartitionRouter router) {
        Refusal why = refusal();
        return why != null && why.error() == ErrorCode.NOT_LEADER_OR_FOLLOWER ? router.redirect(id()) : null;
    }

    PartitionProduceResponse toResponse(LeaderLookup.@Nullable Redirect redirect) {
        PartitionProduceResponse.Builder response =
                PartitionProduceResponse.builder().index(index).baseOffset(-1);
        Refusal why = refusal();
        if (why != null) {
            response.errorCode(why.error().code())
                    .errorMessage(why.message())
                    .recordErrors(recordErrors.stream()
                            .map(one -> new ProduceResponse.BatchIndexAndErrorMessage(one.index(), one.message()))
                            .toList());
        } else if (append != null) {
            response.baseOffset(append.baseOffset())
                    .logAppendTimeMs(append.appendTimeMillis())
                    .logStartOffset(append.logStartOffset());
        }
        if (redirect != null) {
            response.currentLeader(new LeaderIdAndEpoch(redirect.leader().id(), redirect.leaderEpoch()));
        }
        return response.build();
    }

    private RecordBatch batch() {
        return Objects.requireNonNull(incoming).batch();
    }

    private void takeVerdict(IncomingBatch checked) {
        BatchVerdict.Refused refused = checked.refusal();
        if (refused != null) {
            refusal = refused.refusal();
            recordErrors = refused.recordErrors();
        }
    }
}
