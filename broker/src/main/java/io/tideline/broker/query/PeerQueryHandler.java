package io.tideline.broker.query;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.tideline.broker.listener.EmbeddedRequests;
import io.tideline.broker.partition.PartitionServices;
import io.tideline.metadata.access.Caller;
import io.tideline.metadata.records.Ids;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.FetchRequest;
import io.tideline.protocol.message.FetchResponse;
import io.tideline.protocol.peer.PeerApi;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.wire.MalformedException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** Answers {@link PeerQueries}. Slow work runs on executors, so that the console never delays records. */
public final class PeerQueryHandler {
    private static final long FETCH_SECONDS = 5;

    private final PartitionServices partitions;
    private final BiFunction<ByteString, Caller, CompletableFuture<ByteString>> apis;
    private final String listener;
    private final Supplier<TrafficHistory> traffic;
    private final Executor executor;
    private final Executor samplers;

    /**
     * {@code apis} serves a Kafka request as if it had come through {@code listener}. {@code samplers} has one thread,
     * so that only one batch at a time is on the heap.
     */
    public PeerQueryHandler(
            PartitionServices partitions,
            BiFunction<ByteString, Caller, CompletableFuture<ByteString>> apis,
            String listener,
            Supplier<TrafficHistory> traffic,
            Executor executor,
            Executor samplers) {
        this.samplers = samplers;
        this.partitions = partitions;
        this.apis = apis;
        this.listener = listener;
        this.traffic = traffic;
        this.executor = executor;
    }

    /** Starts to serve queries. Call it on the shard's loop. */
    public void open() {
        partitions
                .calls()
                .serve(
                        PeerApi.QUERY,
                        (request, reply) -> CompletableFuture.completedFuture(ByteString.copyFrom(request))
                                .thenComposeAsync(this::serve, executor)
                                .handle((answer, failure) -> failure == null
                                        ? PeerQueryResult.newBuilder().setAnswer(answer)
                                        : PeerQueryResult.newBuilder().setFailure(reasonOf(failure)))
                                .thenApply(result -> encode(result.build()).asReadOnlyByteBuffer())
                                .thenAcceptAsync(reply, partitions.loop()));
    }

    private CompletableFuture<ByteString> serve(ByteString bytes) {
        PeerQuery query = PeerQueries.parse(PeerQuery.parser(), bytes);
        Caller caller = new Caller(query.getPrincipal(), query.getAddress(), listener);
        return switch (query.getKindCase()) {
            case REQUEST -> apis.apply(query.getRequest(), caller);
            case SAMPLE -> CompletableFuture.supplyAsync(() -> encode(readSample(query.getSample(), caller)), samplers);
            case OFFSETS ->
                new OffsetLookup(partitions, query.getOffsets()).run().thenApplyAsync(this::encode, executor);
            case TRAFFIC -> CompletableFuture.completedFuture(encode(traffic.get()));
            case KIND_NOT_SET -> throw new MalformedException("it does not know this kind of query");
        };
    }

    private RecordSample readSample(SampleRequest sampleRequest, Caller caller) {
        return new RecordSampler(
                        sampleRequest, request -> fetch(request, caller), () -> maxTimestampBefore(sampleRequest))
                .run();
    }

    private long maxTimestampBefore(SampleRequest sampleRequest) {
        PartitionId id = new PartitionId(Ids.decode(sampleRequest.getTopicId()), sampleRequest.getPartition());
        CompletableFuture<Long> found = new CompletableFuture<>();
        partitions
                .loop()
                .execute(() -> partitions
                        .store()
                        .log(id)
                        .ifPresentOrElse(
                                log -> log.findMaxTimestampBefore(
                                        sampleRequest.getOffset(), found::complete, found::completeExceptionally),
                                () -> found.completeExceptionally(
                                        new UnansweredException("it no longer has the partition"))));
        return found.orTimeout(FETCH_SECONDS, TimeUnit.SECONDS).join();
    }

    private ByteString encode(Message answer) {
        return PeerQueries.encode(answer, partitions.metadata().clusterVersion());
    }

    /** The request stays on this node, so it can use the newest version. */
    private FetchResponse fetch(FetchRequest request, Caller caller) {
        return EmbeddedRequests.toResponse(
                Apis.FETCH,
                apis.apply(EmbeddedRequests.ofRequest(Apis.FETCH, request, ClusterVersion.NEWEST), caller)
                        .orTimeout(FETCH_SECONDS, TimeUnit.SECONDS)
                        .join(),
                ClusterVersion.NEWEST);
    }

    private static String reasonOf(Throwable failure) {
        Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
        return cause instanceof RejectedExecutionException
                ? "it is too busy"
                : Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    }
}
