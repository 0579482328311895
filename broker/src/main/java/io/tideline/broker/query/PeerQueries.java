package io.tideline.broker.query;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import com.google.protobuf.UnsafeByteOperations;
import io.tideline.broker.listener.EmbeddedRequests;
import io.tideline.broker.routing.MetadataCache;
import io.tideline.metadata.access.Caller;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.SchemaVersions;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.peer.PeerApi;
import io.tideline.protocol.peer.PeerCalls;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.Message;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * Sends queries to any node, including this one. The futures time out, and fail with an {@link UnansweredException}.
 * Safe for any thread.
 */
public final class PeerQueries {
    /** In place of a timestamp: only transaction markers follow the offset, so far. */
    public static final long ONLY_MARKERS = -1;

    /** In place of a timestamp: the first batch from the offset on has none. */
    public static final long UNTIMED_BATCH = -2;

    /** The timeout for what a node has in memory, so that a frozen node does not hold up a page. */
    private static final long SHORT_TIMEOUT_MILLIS = 700;

    private static final long LONG_TIMEOUT_MILLIS = 10_000;

    /** A partition, and optionally an offset whose record's timestamp is wanted. */
    public record Lookup(PartitionId partition, OptionalLong offset) {}

    private final MetadataCache metadata;
    private final Executor loop;
    private final PeerCalls calls;
    private final Executor readers;

    public PeerQueries(MetadataCache metadata, Executor loop, PeerCalls calls, Executor readers) {
        this.readers = readers;
        this.metadata = metadata;
        this.loop = loop;
        this.calls = calls;
    }

    /** Has a node serve a Kafka request with the caller's rights. */
    public <T extends Message, R extends Message> CompletableFuture<R> call(
            int node, Caller caller, Api<T, R> api, T request) {
        ClusterVersion version = metadata.clusterVersion();
        return ask(
                        node,
                        onBehalfOf(caller).setRequest(EmbeddedRequests.ofRequest(api, request, version)),
                        LONG_TIMEOUT_MILLIS)
                .thenApply(answer -> EmbeddedRequests.toResponse(api, answer, version));
    }

    public CompletableFuture<RecordSample> sample(int leader, Caller caller, SampleRequest sampleRequest) {
        return ask(leader, onBehalfOf(caller).setSample(sampleRequest), LONG_TIMEOUT_MILLIS)
                .thenApply(answer -> parse(RecordSample.parser(), answer));
    }

    public CompletableFuture<TrafficHistory> traffic(int node) {
        return ask(node, PeerQuery.newBuilder().setTraffic(true), SHORT_TIMEOUT_MILLIS)
                .thenApply(answer -> parse(TrafficHistory.parser(), answer));
    }

    /** Never fails: tells whether a node answers at all. */
    public CompletableFuture<Boolean> ping(int node) {
        return ask(node, PeerQuery.newBuilder().setOffsets(OffsetsRequest.getDefaultInstance()), SHORT_TIMEOUT_MILLIS)
                .handle((answer, failure) -> failure == null);
    }

    /** Never fails: the result leaves out the partitions whose leaders do not answer. */
    public CompletableFuture<Map<Lookup, PartitionOffsets>> lookUpOffsets(Collection<Lookup> lookups) {
        ClusterImage image = metadata.image();
        Map<Integer, List<Lookup>> byLeader = lookups.stream()
                .collect(Collectors.groupingBy(lookup -> image.partition(lookup.partition())
                        .map(PartitionMetadata::leader)
                        .orElse(PartitionMetadata.NO_LEADER)));
        byLeader.remove(PartitionMetadata.NO_LEADER);
        Map<Lookup, PartitionOffsets> found = new ConcurrentHashMap<>();
        return CompletableFuture.allOf(byLeader.entrySet().stream()
                        .map(led -> lookUpOffsets(led.getKey(), led.getValue(), found))
                        .toArray(CompletableFuture<?>[]::new))
                .handle((all, failure) -> found);
    }

    /** As {@link #lookUpOffsets(Collection)}, without timestamps. */
    public CompletableFuture<Map<PartitionId, PartitionOffsets>> partitionOffsets(Collection<PartitionId> ids) {
        return lookUpOffsets(ids.stream()
                        .map(id -> new Lookup(id, OptionalLong.empty()))
                        .toList())
                .thenApply(found -> found.entrySet().stream()
                        .collect(Collectors.toMap(one -> one.getKey().partition(), Map.Entry::getValue)));
    }

    static ByteString encode(com.google.protobuf.Message message, ClusterVersion version) {
        SchemaVersions.check(message, version);
        return message.toByteString();
    }

    static <M> M parse(Parser<M> parser, ByteString bytes) {
        try {
            return parser.parseFrom(bytes);
        } catch (InvalidProtocolBufferException nonsense) {
            throw new MalformedException("a query or its answer cannot be read", nonsense);
        }
    }

    private CompletableFuture<Void> lookUpOffsets(
            int leader, List<Lookup> lookups, Map<Lookup, PartitionOffsets> found) {
        OffsetsRequest.Builder request = OffsetsRequest.newBuilder();
        for (Lookup lookup : lookups) {
            OffsetsRequest.Spot.Builder asked = request.addSpotsBuilder()
                    .setTopicId(Ids.encode(lookup.partition().topicId()))
                    .setPartition(lookup.partition().index());
            lookup.offset().ifPresent(asked::setOffset);
        }
        return ask(leader, PeerQuery.newBuilder().setOffsets(request), SHORT_TIMEOUT_MILLIS)
                .thenAccept(answer -> {
                    Iterator<Lookup> inOrder = lookups.iterator();
                    for (PartitionOffsets offsets :
                            parse(OffsetsResponse.parser(), answer).getExtentsList()) {
                        Lookup lookup = inOrder.next();
                        if (offsets.getKnown()) {
                            found.put(lookup, offsets);
                        }
                    }
                });
    }

    private CompletableFuture<ByteString> ask(int node, PeerQuery.Builder builder, long timeoutMillis) {
        ByteString request = encode(builder.build(), metadata.clusterVersion());
        CompletableFuture<Optional<ByteString>> answered = new CompletableFuture<>();
        loop.execute(() -> calls.ask(
                node,
                PeerApi.QUERY,
                request.asReadOnlyByteBuffer(),
                timeoutMillis,
                answer -> answered.complete(answer.map(UnsafeByteOperations::unsafeWrap))));
        // The loop may be stuck, so the timeout does not rely on it. Nor should it parse a long response.
        return answered.completeOnTimeout(Optional.empty(), timeoutMillis, TimeUnit.MILLISECONDS)
                .thenApplyAsync(
                        answer -> {
                            PeerQueryResult result = parse(
                                    PeerQueryResult.parser(),
                                    answer.orElseThrow(
                                            () -> new UnansweredException("Node %d did not answer.".formatted(node))));
                            if (result.hasFailure()) {
                                throw new UnansweredException(
                                        "Node %d could not answer: %s.".formatted(node, result.getFailure()));
                            }
                            return result.getAnswer();
                        },
                        readers);
    }

    private static PeerQuery.Builder onBehalfOf(Caller caller) {
        return PeerQuery.newBuilder().setPrincipal(caller.principal()).setAddress(caller.address());
    }
}
