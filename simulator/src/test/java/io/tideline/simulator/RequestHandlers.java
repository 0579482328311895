package io.tideline.simulator;

import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.broker.access.Authorizer;
import io.tideline.broker.access.Rights;
import io.tideline.broker.api.fetch.FetchHandler;
import io.tideline.broker.api.fetch.FetchSessionCache;
import io.tideline.broker.api.offsets.DeleteRecordsHandler;
import io.tideline.broker.api.offsets.ListOffsetsHandler;
import io.tideline.broker.api.produce.CodecThreads;
import io.tideline.broker.api.produce.ProduceHandler;
import io.tideline.broker.config.AccessConfig;
import io.tideline.broker.routing.MetadataCache;
import io.tideline.broker.routing.PartitionRouter;
import io.tideline.coordinator.transaction.TransactionCoordinators;
import io.tideline.log.shard.Shard;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DeleteRecordsRequest;
import io.tideline.protocol.message.DeleteRecordsRequest.DeleteRecordsPartition;
import io.tideline.protocol.message.DeleteRecordsRequest.DeleteRecordsTopic;
import io.tideline.protocol.message.DeleteRecordsResponse.DeleteRecordsPartitionResult;
import io.tideline.protocol.message.FetchRequest;
import io.tideline.protocol.message.FetchResponse;
import io.tideline.protocol.message.ListOffsetsRequest;
import io.tideline.protocol.message.ListOffsetsRequest.ListOffsetsPartition;
import io.tideline.protocol.message.ListOffsetsRequest.ListOffsetsTopic;
import io.tideline.protocol.message.ListOffsetsResponse.ListOffsetsPartitionResponse;
import io.tideline.protocol.message.ProduceRequest;
import io.tideline.protocol.message.ProduceRequest.PartitionProduceData;
import io.tideline.protocol.message.ProduceRequest.TopicProduceData;
import io.tideline.protocol.message.ProduceResponse.PartitionProduceResponse;
import io.tideline.protocol.record.RecordBatch;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One process's production handlers for records, as clients call them. Each callback runs at most once, and never at
 * once.
 */
final class RequestHandlers {
    /** Its threads start only for a compressed batch, which no simulated client sends. */
    private static final CodecThreads CODECS = new CodecThreads(1 << 20);

    private static final Rights RIGHTS = new Authorizer(new AccessConfig(false, Set.of(), true, Map.of()), () -> null)
            .rightsOf(SimulatedExchange.CALLER, "");
    private static final short ACKS_ALL = -1;

    private final World world;
    private final ProduceHandler produce;
    private final FetchHandler fetch;
    private final ListOffsetsHandler listOffsets;
    private final DeleteRecordsHandler deleteRecords;

    RequestHandlers(
            World world,
            MetadataCache metadata,
            PartitionRouter router,
            Shard shard,
            TransactionCoordinators transactions,
            MeterRegistry meters) {
        this.world = world;
        FetchSessionCache sessions =
                new FetchSessionCache(world.fetchSessionBytes, world.clock::nowMillis, world.random);
        this.produce = new ProduceHandler(metadata, router, shard, transactions, CODECS, meters);
        this.fetch = new FetchHandler(metadata, router, shard, 1 << 20, sessions, meters);
        this.listOffsets = new ListOffsetsHandler(router, shard);
        this.deleteRecords = new DeleteRecordsHandler(router, shard);
    }

    /** Sends one batch with {@code acks=all}. The transactional id may be null. */
    void produce(
            Topic topic,
            int index,
            RecordBatch batch,
            String transactionalId,
            int version,
            Consumer<PartitionProduceResponse> then) {
        ProduceRequest request = new ProduceRequest(
                transactionalId,
                ACKS_ALL,
                world.chance(20) ? 500 : 30_000,
                List.of(new TopicProduceData(
                        topic.name(), topic.id(), List.of(new PartitionProduceData(index, batch.bytes())))));
        produce.handle(
                request,
                RIGHTS,
                new SimulatedExchange<>(
                        world,
                        request,
                        version,
                        response -> then.accept(
                                response.responses().get(0).partitionResponses().get(0))));
    }

    void fetch(FetchRequest request, Consumer<FetchResponse> then) {
        fetch.handle(request, RIGHTS, new SimulatedExchange<>(world, request, Apis.FETCH.maxVersion(), then));
    }

    void listOffsets(
            String topic,
            ListOffsetsPartition asked,
            boolean readCommitted,
            Consumer<ListOffsetsPartitionResponse> then) {
        ListOffsetsRequest request = ListOffsetsRequest.builder()
                .isolationLevel(readCommitted ? FetchHandler.READ_COMMITTED : 0)
                .topics(List.of(new ListOffsetsTopic(topic, List.of(asked))))
                .build();
        listOffsets.handle(
                request,
                new SimulatedExchange<>(
                        world,
                        request,
                        Apis.LIST_OFFSETS.maxVersion(),
                        response -> then.accept(
                                response.topics().get(0).partitions().get(0))));
    }

    void deleteRecords(String topic, DeleteRecordsPartition asked, Consumer<DeleteRecordsPartitionResult> then) {
        DeleteRecordsRequest request =
                new DeleteRecordsRequest(List.of(new DeleteRecordsTopic(topic, List.of(asked))), 30_000);
        deleteRecords.handle(
                request,
                new SimulatedExchange<>(
                        world,
                        request,
                        Apis.DELETE_RECORDS.maxVersion(),
                        response -> then.accept(
                                response.topics().get(0).partitions().get(0))));
    }
}
