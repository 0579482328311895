package io.tideline.broker.listener;

import com.google.protobuf.ByteString;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.util.concurrent.EventExecutor;
import io.tideline.broker.config.ListenerLimits;
import io.tideline.metadata.access.Caller;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.message.ApiVersionsRequest;
import io.tideline.protocol.message.ApiVersionsResponse;
import io.tideline.protocol.message.ApiVersionsResponse.ApiVersion;
import io.tideline.protocol.message.ApiVersionsResponse.FinalizedFeatureKey;
import io.tideline.protocol.message.ApiVersionsResponse.SupportedFeatureKey;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.Message;
import io.tideline.protocol.wire.RequestHeader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * The APIs that a listener serves. ApiVersions is answered from this table, so nothing can be advertised that has no
 * handler. One thread fills it before {@link ClientListeners#open}, after which it is fixed.
 */
public final class ApiTable {
    /** Without this feature at this level, Java's producer keeps one epoch for all its transactions. */
    private static final String TRANSACTIONS = "transaction.version";

    private static final short EPOCH_PER_TRANSACTION = 2;

    private static final String CLUSTER_VERSION = "cluster.version";

    private final int nodeId;
    private final String clusterId;
    private final Supplier<ClusterVersion> clusterVersion;
    private final List<Entry<?, ?>> entries = new ArrayList<>();
    private boolean fixed;

    private record Entry<RequestT extends Message, ResponseT extends Message>(
            Api<RequestT, ResponseT> api, ApiHandler<RequestT, ResponseT> handler) {
        ApiRoute<RequestT, ResponseT> route(MeterRegistry registry) {
            return new ApiRoute<>(
                    api, handler, ListenerMeters.latencyOf(api, registry), ListenerMeters.errorsOf(api, registry));
        }

        CompletableFuture<ByteString> call(ByteBuf body, short version, Caller caller, EventExecutor loop) {
            RequestT request = api.readRequest(body, version);
            return new InternalRequest<ResponseT>(api, version, caller, loop)
                    .start(exchange -> handler.handle(request, exchange));
        }
    }

    public ApiTable(String clusterId, int nodeId, Supplier<ClusterVersion> clusterVersion) {
        this.clusterId = clusterId;
        this.nodeId = nodeId;
        this.clusterVersion = clusterVersion;
        serve(Apis.API_VERSIONS, this::listVersions);
        serve(Apis.SASL_HANDSHAKE, SaslLogin::handshake);
        serve(Apis.SASL_AUTHENTICATE, SaslLogin::authenticate);
    }

    public <RequestT extends Message, ResponseT extends Message> ApiTable serve(
            Api<RequestT, ResponseT> api, ApiHandler<RequestT, ResponseT> handler) {
        Invariant.check(!fixed, api + " was added after the listener opened");
        Invariant.check(entries.stream().noneMatch(entry -> entry.api().key() == api.key()), api + " has two handlers");
        entries.add(new Entry<>(api, handler));
        return this;
    }

    /**
     * Serves a request that the node makes on a caller's behalf, with that caller's rights and no quota. The request
     * and the response are encoded by {@link EmbeddedRequests}.
     */
    public CompletableFuture<ByteString> call(ByteString request, Caller caller, EventExecutor loop) {
        // A copy, since a Produce writes offsets into its batches.
        ByteBuf frame = Unpooled.wrappedBuffer(request.toByteArray());
        RequestHeader header = RequestHeader.read(frame);
        return entries.stream()
                .filter(entry ->
                        entry.api().key() == header.apiKey() && entry.api().supports(header.apiVersion()))
                .findAny()
                .orElseThrow(() -> new MalformedException("no such API is served"))
                .call(frame, header.apiVersion(), caller, loop);
    }

    RequestDispatcher dispatcher(ListenerLimits limits, MeterRegistry registry) {
        fixed = true;
        return new RequestDispatcher(
                entries.stream()
                        .<ApiRoute<?, ?>>map(entry -> entry.route(registry))
                        .toList(),
                limits);
    }

    /** Answers an unsupported version of ApiVersions with the range of versions to retry with. */
    static void refuseVersion(ApiVersionsRequest request, Exchange<ApiVersionsResponse> exchange) {
        exchange.respond(ApiVersionsResponse.builder()
                .errorCode(ErrorCode.UNSUPPORTED_VERSION.code())
                .apiKeys(List.of(rangeOf(Apis.API_VERSIONS)))
                .build());
    }

    private void listVersions(ApiVersionsRequest request, Exchange<ApiVersionsResponse> exchange) {
        ErrorCode error = checkAddressee(request);
        if (error != ErrorCode.NONE) {
            exchange.respond(
                    ApiVersionsResponse.builder().errorCode(error.code()).build());
            return;
        }
        List<ApiVersion> ranges = entries.stream()
                .map(entry -> rangeOf(entry.api()))
                .sorted(Comparator.comparing(ApiVersion::apiKey))
                .toList();
        short level = (short) clusterVersion.get().level();
        exchange.respond(ApiVersionsResponse.builder()
                .apiKeys(ranges)
                .supportedFeatures(List.of(
                        new SupportedFeatureKey(CLUSTER_VERSION, (short) ClusterVersion.OLDEST.level(), (short)
                                ClusterVersion.NEWEST.level()),
                        new SupportedFeatureKey(TRANSACTIONS, EPOCH_PER_TRANSACTION, EPOCH_PER_TRANSACTION)))
                // Clients keep the features with the greatest epoch, and only the level ever changes.
                .finalizedFeaturesEpoch(level)
                .finalizedFeatures(List.of(
                        new FinalizedFeatureKey(CLUSTER_VERSION, level, level),
                        new FinalizedFeatureKey(TRANSACTIONS, EPOCH_PER_TRANSACTION, EPOCH_PER_TRANSACTION)))
                .build());
    }

    /** A client may name the cluster and node that it expects, since an address can pass to another. */
    private ErrorCode checkAddressee(ApiVersionsRequest request) {
        String meantCluster = request.clusterId();
        if ((meantCluster == null) != (request.nodeId() < 0)) {
            return ErrorCode.INVALID_REQUEST;
        }
        return meantCluster == null || (meantCluster.equals(clusterId) && request.nodeId() == nodeId)
                ? ErrorCode.NONE
                : ErrorCode.REBOOTSTRAP_REQUIRED;
    }

    private static ApiVersion rangeOf(Api<?, ?> api) {
        return new ApiVersion(api.key(), api.advertisedMinVersion(), api.maxVersion());
    }
}
