package io.tideline.broker.api.transaction;

import io.tideline.broker.api.AsyncResponses;
import io.tideline.broker.api.InternalTopicCreator;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.routing.MetadataCache;
import io.tideline.coordinator.transaction.ProducerIdAndEpoch;
import io.tideline.coordinator.transaction.TransactionCoordinator;
import io.tideline.coordinator.transaction.TransactionCoordinators;
import io.tideline.coordinator.transaction.TransactionPartitions;
import io.tideline.coordinator.transaction.TransactionResult;
import io.tideline.log.shard.Shard;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.AddOffsetsToTxnRequest;
import io.tideline.protocol.message.AddOffsetsToTxnResponse;
import io.tideline.protocol.message.AddPartitionsToTxnRequest;
import io.tideline.protocol.message.AddPartitionsToTxnRequest.AddPartitionsToTxnTopic;
import io.tideline.protocol.message.AddPartitionsToTxnRequest.AddPartitionsToTxnTransaction;
import io.tideline.protocol.message.AddPartitionsToTxnResponse;
import io.tideline.protocol.message.AddPartitionsToTxnResponse.AddPartitionsToTxnPartitionResult;
import io.tideline.protocol.message.AddPartitionsToTxnResponse.AddPartitionsToTxnResult;
import io.tideline.protocol.message.AddPartitionsToTxnResponse.AddPartitionsToTxnTopicResult;
import io.tideline.protocol.message.EndTxnRequest;
import io.tideline.protocol.message.EndTxnResponse;
import io.tideline.protocol.message.InitProducerIdRequest;
import io.tideline.protocol.message.InitProducerIdResponse;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Handles InitProducerId, AddPartitionsToTxn, AddOffsetsToTxn and EndTxn. */
final class TransactionHandlers {
    private static final int FIRST_INIT_WITH_FENCED = 4;
    private static final int FIRST_OTHER_WITH_FENCED = 2;
    private static final int FIRST_ADD_WITH_SEVERAL = 4;
    private static final int FIRST_END_THAT_BUMPS_THE_EPOCH = 5;

    private final MetadataCache metadata;
    private final Shard shard;
    private final TransactionCoordinators transactions;
    private final LongSupplier producerIds;
    private final InternalTopicCreator offsetsTopic;

    TransactionHandlers(
            MetadataCache metadata,
            Shard shard,
            TransactionCoordinators transactions,
            LongSupplier producerIds,
            InternalTopicCreator offsetsTopic) {
        this.offsetsTopic = offsetsTopic;
        this.metadata = metadata;
        this.shard = shard;
        this.transactions = transactions;
        this.producerIds = producerIds;
    }

    void initProducerId(InitProducerIdRequest request, Exchange<InitProducerIdResponse> exchange) {
        String id = request.transactionalId();
        if (id == null) {
            exchange.respond(InitProducerIdResponse.builder()
                    .producerId(producerIds.getAsLong())
                    .build());
            return;
        }
        ProducerIdAndEpoch had = new ProducerIdAndEpoch(request.producerId(), request.producerEpoch());
        coordinate(
                id,
                (coordinator, reply) -> coordinator.start(id, had, request.transactionTimeoutMs(), reply),
                result -> exchange.respond(new InitProducerIdResponse(
                        0,
                        codeOf(result.error(), exchange, FIRST_INIT_WITH_FENCED),
                        result.holder().id(),
                        result.holder().epoch())));
    }

    void addPartitions(AddPartitionsToTxnRequest request, Exchange<AddPartitionsToTxnResponse> exchange) {
        if (exchange.version() < FIRST_ADD_WITH_SEVERAL) {
            AddPartitionsToTxnTransaction only = new AddPartitionsToTxnTransaction(
                    request.v3AndBelowTransactionalId(),
                    request.v3AndBelowProducerId(),
                    request.v3AndBelowProducerEpoch(),
                    false,
                    request.v3AndBelowTopics());
            AsyncResponses.respond(
                    addPartitions(only, exchange)
                            .thenApply(result -> AddPartitionsToTxnResponse.builder()
                                    .resultsByTopicV3AndBelow(result.topicResults())
                                    .build()),
                    exchange);
            return;
        }
        List<CompletableFuture<AddPartitionsToTxnResult>> results = request.transactions().stream()
                .map(one -> addPartitions(one, exchange))
                .toList();
        AsyncResponses.respondWhen(
                CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new)),
                exchange,
                done -> AddPartitionsToTxnResponse.builder()
                        .resultsByTransaction(
                                results.stream().map(CompletableFuture::join).toList())
                        .build());
    }

    /** Adds all of the partitions or none. */
    private CompletableFuture<AddPartitionsToTxnResult> addPartitions(
            AddPartitionsToTxnTransaction asked, Exchange<?> exchange) {
        ClusterImage image = metadata.image();
        Set<PartitionId> wanted = new LinkedHashSet<>();
        boolean allExist = true;
        for (AddPartitionsToTxnTopic topic : asked.topics()) {
            for (int index : topic.partitions()) {
                Optional<PartitionId> id = writable(image, topic.name(), index);
                id.ifPresent(wanted::add);
                allExist &= id.isPresent();
            }
        }
        CompletableFuture<TransactionResult> decided = new CompletableFuture<>();
        if (allExist) {
            ProducerIdAndEpoch sender = new ProducerIdAndEpoch(asked.producerId(), asked.producerEpoch());
            TransactionPartitions scope = new TransactionPartitions(wanted, image.version());
            coordinate(
                    asked.transactionalId(),
                    (coordinator, reply) ->
                            coordinator.include(asked.transactionalId(), sender, scope, !asked.verifyOnly(), reply),
                    decided::complete);
        } else {
            decided.complete(TransactionResult.of(ErrorCode.OPERATION_NOT_ATTEMPTED));
        }
        return decided.thenApply(result -> new AddPartitionsToTxnResult(
                asked.transactionalId(),
                asked.topics().stream()
                        .map(topic -> new AddPartitionsToTxnTopicResult(
                                topic.name(),
                                topic.partitions().stream()
                                        .map(index -> new AddPartitionsToTxnPartitionResult(
                                                index,
                                                writable(image, topic.name(), index)
                                                                .isPresent()
                                                        ? codeOf(result.error(), exchange, FIRST_OTHER_WITH_FENCED)
                                                        : ErrorCode.UNKNOWN_TOPIC_OR_PARTITION.code()))
                                        .toList()))
                        .toList()));
    }

    void addOffsets(AddOffsetsToTxnRequest request, Exchange<AddOffsetsToTxnResponse> exchange) {
        ClusterImage image = metadata.image();
        Consumer<TransactionResult> answer = result -> exchange.respond(
                new AddOffsetsToTxnResponse(0, codeOf(result.error(), exchange, FIRST_OTHER_WITH_FENCED)));
        Topic offsets = image.topic(InternalTopic.OFFSETS.topicName()).orElse(null);
        if (offsets == null) {
            // A producer looks for the group's coordinator, which would create the topic, only after this.
            offsetsTopic
                    .create()
                    .whenComplete((created, failure) ->
                            answer.accept(TransactionResult.of(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS)));
        } else {
            include(
                    request.transactionalId(),
                    new ProducerIdAndEpoch(request.producerId(), request.producerEpoch()),
                    new TransactionPartitions(
                            Set.of(InternalTopic.partitionOf(request.groupId(), offsets)), image.version()),
                    answer);
        }
    }

    void end(EndTxnRequest request, Exchange<EndTxnResponse> exchange) {
        ProducerIdAndEpoch sender = new ProducerIdAndEpoch(request.producerId(), request.producerEpoch());
        coordinate(
                request.transactionalId(),
                (coordinator, reply) -> coordinator.end(
                        request.transactionalId(),
                        sender,
                        request.committed(),
                        exchange.version() >= FIRST_END_THAT_BUMPS_THE_EPOCH,
                        reply),
                result -> exchange.respond(new EndTxnResponse(
                        0,
                        codeOf(result.error(), exchange, FIRST_OTHER_WITH_FENCED),
                        result.holder().id(),
                        result.holder().epoch())));
    }

    private void include(
            String id, ProducerIdAndEpoch sender, TransactionPartitions scope, Consumer<TransactionResult> answer) {
        coordinate(id, (coordinator, reply) -> coordinator.include(id, sender, scope, true, reply), answer);
    }

    private void coordinate(
            String id,
            BiConsumer<TransactionCoordinator, Consumer<TransactionResult>> action,
            Consumer<TransactionResult> answer) {
        shard.whenRoom(() -> transactions.with(
                id,
                coordinator -> action.accept(coordinator, answer),
                error -> answer.accept(TransactionResult.of(error))));
    }

    private static Optional<PartitionId> writable(ClusterImage image, String name, int index) {
        return image.topic(name)
                .filter(topic -> index >= 0
                        && index < topic.partitions().size()
                        && InternalTopic.named(name).isEmpty())
                .map(topic -> new PartitionId(topic.id(), index));
    }

    private static short codeOf(ErrorCode error, Exchange<?> exchange, int firstVersionWithFenced) {
        return (error == ErrorCode.PRODUCER_FENCED && exchange.version() < firstVersionWithFenced
                        ? ErrorCode.INVALID_PRODUCER_EPOCH
                        : error)
                .code();
    }
}
