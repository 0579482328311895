package io.tideline.broker.api.transaction;

import io.tideline.broker.api.VersionedErrors;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.routing.MetadataCache;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.coordinator.group.state.GroupErrorResponses;
import io.tideline.coordinator.runtime.TransactionalWriter;
import io.tideline.coordinator.transaction.ProducerIdAndEpoch;
import io.tideline.coordinator.transaction.TransactionCoordinators;
import io.tideline.coordinator.transaction.TransactionVerifier;
import io.tideline.log.shard.Shard;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestTopic;
import io.tideline.protocol.message.OffsetCommitResponse;
import io.tideline.protocol.message.TxnOffsetCommitRequest;
import io.tideline.protocol.message.TxnOffsetCommitResponse;
import io.tideline.protocol.message.TxnOffsetCommitResponse.TxnOffsetCommitResponsePartition;
import io.tideline.protocol.message.TxnOffsetCommitResponse.TxnOffsetCommitResponseTopic;
import java.util.List;
import java.util.function.Consumer;

/** Stores offsets that take effect when their transaction commits. */
final class TxnOffsetCommitHandler implements ApiHandler<TxnOffsetCommitRequest, TxnOffsetCommitResponse> {
    private static final int FIRST_VERSION_THAT_ADDS = 5;

    private final MetadataCache metadata;
    private final Shard shard;
    private final GroupCoordinators groups;
    private final TransactionCoordinators transactions;

    TxnOffsetCommitHandler(
            MetadataCache metadata, Shard shard, GroupCoordinators groups, TransactionCoordinators transactions) {
        this.metadata = metadata;
        this.shard = shard;
        this.groups = groups;
        this.transactions = transactions;
    }

    @Override
    public void handle(TxnOffsetCommitRequest request, Exchange<TxnOffsetCommitResponse> exchange) {
        OffsetCommitRequest commit = asCommit(request);
        Consumer<OffsetCommitResponse> reply =
                response -> exchange.respond(asTransactional(response, exchange.version()));
        Consumer<ErrorCode> refuse = error -> reply.accept(GroupErrorResponses.toCommit(
                commit, partition -> VersionedErrors.ofTxnOffsetCommit(error, exchange.version())));
        TransactionVerifier.Writer writer = new TransactionVerifier.Writer(
                request.transactionalId(),
                new ProducerIdAndEpoch(request.producerId(), request.producerEpoch()),
                exchange.version() >= FIRST_VERSION_THAT_ADDS);
        shard.whenRoom(() -> groups.withReloaded(
                request.groupId(),
                ready -> {
                    PartitionId home = InternalTopic.partitionOf(
                            request.groupId(),
                            metadata.image()
                                    .topic(InternalTopic.OFFSETS.topicName())
                                    .orElseThrow());
                    transactions.verifier().verify(writer, List.of(home), verdicts -> {
                        ErrorCode verdict = verdicts.apply(home);
                        if (verdict == ErrorCode.NONE) {
                            // Look the coordinator up again, since it may have changed during the verification.
                            groups.with(
                                    request.groupId(),
                                    coordinator -> coordinator.commit(
                                            commit,
                                            new TransactionalWriter(request.producerId(), request.producerEpoch()),
                                            reply),
                                    refuse);
                        } else {
                            refuse.accept(verdict);
                        }
                    });
                },
                refuse));
    }

    private static OffsetCommitRequest asCommit(TxnOffsetCommitRequest request) {
        return OffsetCommitRequest.builder()
                .groupId(request.groupId())
                .generationIdOrMemberEpoch(request.generationIdOrMemberEpoch())
                .memberId(request.memberId())
                .groupInstanceId(request.groupInstanceId())
                .topics(request.topics().stream()
                        .map(topic -> new OffsetCommitRequestTopic(
                                topic.name(),
                                topic.topicId(),
                                topic.partitions().stream()
                                        .map(one -> new OffsetCommitRequestPartition(
                                                one.partitionIndex(),
                                                one.committedOffset(),
                                                one.committedLeaderEpoch(),
                                                one.committedMetadata()))
                                        .toList()))
                        .toList())
                .build();
    }

    private static TxnOffsetCommitResponse asTransactional(OffsetCommitResponse response, int version) {
        return new TxnOffsetCommitResponse(
                0,
                response.topics().stream()
                        .map(topic -> new TxnOffsetCommitResponseTopic(
                                topic.name(),
                                topic.topicId(),
                                topic.partitions().stream()
                                        .map(one -> new TxnOffsetCommitResponsePartition(
                                                one.partitionIndex(),
                                                VersionedErrors.ofTxnOffsetCommit(
                                                                ErrorCode.of(one.errorCode()), version)
                                                        .code()))
                                        .toList()))
                        .toList());
    }
}
